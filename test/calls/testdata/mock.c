/* An OpenCL driver that computes nothing, for what PoCL cannot do. It works as an ICD and as a vendor library with no
 * loader. Like real drivers it reuses addresses at once and keeps parents alive; unlike them it aborts on any use of a
 * dead object. With MOCK_LOG set it prints each object that it destroys. With MOCK_OLD it has only OpenCL 1.0, and with
 * MOCK_FAULTY it aborts in clGetKernelArgInfo. */
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_icd.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "mock.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

typedef void callback(void *object, void *data);
typedef void CL_CALLBACK complaint(const char *text, const void *detail, size_t size, void *data);

struct object {
    const cl_icd_dispatch *dispatch;
    const char *kind;
    cl_uint references;
    cl_bitfield flags;
    struct object *platform, *parent, *next_free, *default_queue, *argument;
    callback *on_destroy;
    complaint *on_error;
    void *destroy_data, *error_data;
};

enum { PLATFORMS = 2, CAPACITY = 1 << 14 };

static const cl_icd_dispatch dispatch;
static struct object platforms[PLATFORMS] = {{&dispatch, "platform", 1, .platform = &platforms[0]}, {&dispatch, "platform", 1, .platform = &platforms[1]}};
static struct object devices[PLATFORMS] = {{&dispatch, "device", 1, .platform = &platforms[0]}, {&dispatch, "device", 1, .platform = &platforms[1]}};
static struct object pool[CAPACITY], *free_list;
static size_t pool_used;
static pthread_mutex_t pool_lock = PTHREAD_MUTEX_INITIALIZER;

__attribute__((constructor)) static void start_once(void) {
    static bool started;
    if (started) abort();
    started = true;
}

static void insist(bool condition, const char *fault) {
    if (condition) return;
    fprintf(stderr, "mock: %s\n", fault);
    abort();
}

static struct object *live(const void *handle) {
    struct object *object = (struct object *)handle;
    insist(object->dispatch == &dispatch, "a handle of another driver");
    insist(__atomic_load_n(&object->references, __ATOMIC_ACQUIRE), "a dead object");
    return object;
}

static bool is_counted(const struct object *object) { return object >= pool && object < pool + CAPACITY; }

static cl_int retain(void *handle) {
    struct object *object = live(handle);
    if (is_counted(object)) __atomic_add_fetch(&object->references, 1, __ATOMIC_ACQ_REL);
    return CL_SUCCESS;
}

static void *make(const char *kind, void *parent, cl_int *error) {
    retain(parent);
    pthread_mutex_lock(&pool_lock);
    struct object *object = free_list ? free_list : &pool[pool_used++];
    insist(is_counted(object), "too many objects");
    free_list = object->next_free;
    *object = (struct object){&dispatch, kind, 1, .platform = live(parent)->platform, .parent = parent};
    pthread_mutex_unlock(&pool_lock);
    if (error) *error = CL_SUCCESS;
    return object;
}

static cl_int release(void *handle) {
    struct object *object = live(handle);
    if (!is_counted(object) || __atomic_sub_fetch(&object->references, 1, __ATOMIC_ACQ_REL)) return CL_SUCCESS;
    struct object gone = *object;
    if (getenv("MOCK_LOG")) printf("%s destroyed\n", gone.kind);
    pthread_mutex_lock(&pool_lock);
    object->next_free = free_list;
    free_list = object;
    pthread_mutex_unlock(&pool_lock);
    release(gone.parent);
    if (gone.on_destroy) gone.on_destroy(object, gone.destroy_data);
    return CL_SUCCESS;
}

static void *fail(cl_int *error, cl_int code) {
    if (error) *error = code;
    return NULL;
}

static cl_int answer(const void *value, size_t size, size_t room, void *out, size_t *size_out) {
    if (out && room < size) return CL_INVALID_VALUE;
    if (out) memcpy(out, value, size);
    if (size_out) *size_out = size;
    return CL_SUCCESS;
}

#define ANSWER(value) answer(&(value), sizeof(value), room, out, size)

/* OpenCL's query names are all distinct, so one function serves every kind. */
static cl_int info(void *handle, cl_uint name, size_t room, void *out, size_t *size) {
    struct object *object = live(handle);
    switch (name) {
    case CL_PLATFORM_NAME: return object == platforms ? ANSWER("Mock A") : ANSWER("Mock B");
    case CL_PLATFORM_VERSION: return getenv("MOCK_OLD") ? ANSWER("OpenCL 1.0 mock") : ANSWER("OpenCL 3.0 mock");
    case CL_PLATFORM_EXTENSIONS: return ANSWER("cl_khr_icd");
    case CL_PLATFORM_ICD_SUFFIX_KHR: return ANSWER("MOCK");
    case CL_DEVICE_NAME: return ANSWER("mock device");
    case CL_KERNEL_NUM_ARGS: return ANSWER((cl_uint){1});
    case CL_IMAGE_ELEMENT_SIZE: return ANSWER((size_t){4});
    case CL_DEVICE_PLATFORM: return ANSWER(object->platform);
    case CL_CONTEXT_DEVICES:
    case CL_MEM_CONTEXT: return ANSWER(object->parent);
    case CL_CONTEXT_REFERENCE_COUNT:
    case CL_QUEUE_REFERENCE_COUNT:
    case CL_MEM_REFERENCE_COUNT: return ANSWER(object->references);
    default: return CL_INVALID_VALUE;
    }
}

#define KIND(Name, type) \
    cl_int clRelease##Name(type handle) { return release(handle); } \
    cl_int clGet##Name##Info(type handle, cl_uint name, size_t room, void *out, size_t *size) { return info(handle, name, room, out, size); }
KIND(Device, cl_device_id)
KIND(Context, cl_context)
KIND(CommandQueue, cl_command_queue)
KIND(MemObject, cl_mem)
KIND(Program, cl_program)
KIND(Kernel, cl_kernel)
KIND(Event, cl_event)

cl_int clGetImageInfo(cl_mem image, cl_uint name, size_t room, void *out, size_t *size) { return info(image, name, room, out, size); }

cl_int clRetainDevice(cl_device_id device) { return retain(device); }
cl_int clRetainContext(cl_context context) { return retain(context); }
cl_int clRetainProgram(cl_program program) { return retain(program); }

cl_int clRetainMemObject(cl_mem memory) {
    return ((struct object *)memory)->flags & MOCK_REFUSES_RETAIN ? CL_INVALID_MEM_OBJECT : retain(memory);
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_uint name, size_t room, void *out, size_t *size) {
    return info(platform, name, room, out, size);
}

static cl_int list_platforms(cl_uint room, cl_platform_id *out, cl_uint *count) {
    for (cl_uint i = 0; out && i < room && i < PLATFORMS; i++) out[i] = (cl_platform_id)&platforms[i];
    if (count) *count = PLATFORMS;
    return CL_SUCCESS;
}

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id *out, cl_uint *count) { return list_platforms(room, out, count); }

#ifndef NOT_AN_ICD
cl_int clIcdGetPlatformIDsKHR(cl_uint room, cl_platform_id *out, cl_uint *count) { return list_platforms(room, out, count); }
#endif

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *out, cl_uint *count) {
    if (out) *out = (cl_device_id)&devices[live(platform) - platforms];
    if (count) *count = 1;
    return CL_SUCCESS;
}

/* Like Intel's GPU runtime, it answers a partition by affinity with the same tiles each time. */
cl_int clCreateSubDevices(cl_device_id device, const cl_device_partition_property *how, cl_uint room, cl_device_id *out, cl_uint *count) {
    static cl_device_id tiles[2];
    for (int i = 0; out && i < 2; i++) {
        if (how && !tiles[i]) tiles[i] = make("device", device, NULL);
        if (how) retain(tiles[i]);
        out[i] = how ? tiles[i] : make("device", device, NULL);
    }
    if (count) *count = 2;
    return CL_SUCCESS;
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint count, const cl_device_id *list, complaint *on_error, void *data, cl_int *error) {
    struct object *context = make("context", list[0], error);
    context->on_error = on_error;
    context->error_data = data;
    return (cl_context)context;
}

static cl_int watch(void *handle, callback *on_destroy, void *data) {
    insist(!getenv("MOCK_OLD"), "a function of OpenCL 1.1");
    live(handle)->on_destroy = on_destroy;
    live(handle)->destroy_data = data;
    return CL_SUCCESS;
}

cl_int clSetContextDestructorCallback(cl_context context, void (*on_destroy)(cl_context, void *), void *data) {
    return watch(context, (callback *)on_destroy, data);
}

cl_int clSetMemObjectDestructorCallback(cl_mem memory, void (*on_destroy)(cl_mem, void *), void *data) {
    return watch(memory, (callback *)on_destroy, data);
}

cl_command_queue clCreateCommandQueueWithProperties(cl_context handle, cl_device_id device, const cl_queue_properties *properties, cl_int *error) {
    struct object *context = live(handle);
    if (!properties || !(properties[1] & CL_QUEUE_ON_DEVICE_DEFAULT)) return make("queue", context, error);
    if (!context->default_queue) return (void *)(context->default_queue = make("queue", context, error));
    fail(error, retain(context->default_queue));
    return (cl_command_queue)context->default_queue;
}

/* These three call the driver's own public functions, which the dynamic linker may bind to a preload. */
cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device, cl_command_queue_properties bits, cl_int *error) {
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, error);
    clRetainContext(context);
    release(context);
    return queue;
}

cl_int clEnqueueMarker(cl_command_queue queue, cl_event *event) { return clEnqueueMarkerWithWaitList(queue, 0, NULL, event); }

cl_int clFlush(cl_command_queue queue) {
    cl_event marker;
    clEnqueueMarkerWithWaitList(queue, 0, NULL, &marker);
    return release(marker);
}

cl_int clFinish(cl_command_queue queue) { return live(queue) ? CL_SUCCESS : CL_INVALID_COMMAND_QUEUE; }

static cl_int enqueue(void *queue, cl_event *event) {
    if (event) *event = make("event", queue, NULL);
    return CL_SUCCESS;
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint waits, const cl_event *list, cl_event *event) { return enqueue(queue, event); }

cl_int clWaitForEvents(cl_uint count, const cl_event *events) { return CL_SUCCESS; }

/* These two move nothing, and refuse any offset. */
cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size, const void *from, WAITS_AND_EVENT) {
    return offset ? CL_INVALID_VALUE : enqueue(queue, event);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size, void *to, WAITS_AND_EVENT) {
    return offset ? CL_INVALID_VALUE : enqueue(queue, event);
}

/* The call with the most arguments, most of which travel on the stack. */
cl_int clEnqueueReadBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking, const size_t *from, const size_t *to, const size_t *region,
                               size_t a, size_t b, size_t c, size_t d, void *out, cl_uint waits, const cl_event *list, cl_event *event) {
    *(size_t *)out = a * 1000 + b * 100 + c * 10 + d;
    return enqueue(queue, event);
}

/* A mapping keeps nothing alive. */
void *clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags, size_t offset, size_t size, WAITS_AND_EVENT,
                         cl_int *error) {
    fail(error, enqueue(queue, event));
    return (char *)live(buffer) + 1;
}

cl_mem clCreateBuffer(cl_context handle, cl_mem_flags flags, size_t size, void *host, cl_int *error) {
    struct object *context = live(handle);
    if (!size) {
        if (context->on_error) context->on_error("an empty buffer", NULL, 0, context->error_data);
        return fail(error, CL_INVALID_BUFFER_SIZE);
    }
    struct object *buffer = make("buffer", context, error);
    buffer->flags = flags;
    return (cl_mem)buffer;
}

cl_mem clCreatePipe(cl_context context, cl_mem_flags flags, cl_uint packet, cl_uint packets, const cl_pipe_properties *properties, cl_int *error) {
    return make("pipe", context, error);
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings, const size_t *lengths, cl_int *error) {
    return make("program", context, error);
}

/* A kernel has one parameter, and does not tell its type. As with NVIDIA's driver, only the launch checks the value.
 * Any further argument is refused as a bad handle. */
cl_kernel clCreateKernel(cl_program program, const char *name, cl_int *error) { return make("kernel", program, error); }

cl_int clGetKernelArgInfo(cl_kernel kernel, cl_uint index, cl_kernel_arg_info name, size_t room, void *out, size_t *size) {
    insist(!getenv("MOCK_OLD"), "a function of OpenCL 1.2");
    insist(!getenv("MOCK_FAULTY"), "a fault of the driver's own");
    const struct object *context = live(kernel)->parent->parent;
    if (context->on_error) context->on_error("no parameters", NULL, 0, context->error_data);
    return CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value) {
    if (index) return CL_INVALID_MEM_OBJECT;
    live(kernel)->argument = size ? *(struct object *const *)value : NULL;
    return CL_SUCCESS;
}

cl_int clEnqueueTask(cl_command_queue queue, cl_kernel kernel, WAITS_AND_EVENT) {
    const struct object *argument = live(kernel)->argument;
    return argument && !argument->references ? CL_INVALID_MEM_OBJECT : enqueue(queue, event);
}

static struct {
    void (*done)(cl_program, void *);
    cl_program program;
    void *data;
} late_link;

static void *finish_link(void *unused) {
    late_link.done(late_link.program, late_link.data);
    release(late_link.program);
    return NULL;
}

/* With "-fail" the link fails and still returns a program. With "-late" the callback waits for clUnloadPlatformCompiler. */
cl_program clLinkProgram(cl_context context, cl_uint device_count, const cl_device_id *list, const char *options, cl_uint count,
                         const cl_program *inputs, void (*done)(cl_program, void *), void *data, cl_int *error) {
    cl_program program = make("program", context, error);
    if (strstr(options, "-fail")) fail(error, CL_LINK_PROGRAM_FAILURE);
    if (strstr(options, "-late")) {
        retain(program);
        late_link = (__typeof__(late_link)){done, program, data};
    } else if (done) {
        done(program, data);
    }
    return program;
}

cl_int clUnloadPlatformCompiler(cl_platform_id platform) {
    pthread_t thread;
    return pthread_create(&thread, NULL, finish_link, NULL) || pthread_join(thread, NULL) ? CL_OUT_OF_RESOURCES : CL_SUCCESS;
}

static void *usm_alloc(cl_context context, const void *properties, size_t size, cl_uint alignment, cl_int *error) { return make("usm", context, error); }

static void *usm_device_alloc(cl_context context, cl_device_id device, const void *properties, size_t size, cl_uint alignment, cl_int *error) {
    return make("usm", context, error);
}

static cl_int usm_free(cl_context context, void *pointer) { return live(context) && pointer ? release(pointer) : CL_SUCCESS; }

static void *create_semaphore(cl_context context, const void *properties, cl_int *error) { return make("semaphore", context, error); }

static cl_int signal_semaphores(cl_command_queue queue, cl_uint count, const void *semaphores, const void *payloads, cl_uint waits, const cl_event *list, cl_event *event) {
    return enqueue(queue, event);
}

static void *import_memory(cl_context context, cl_mem_flags flags, const void *properties, void *memory, size_t size, cl_int *error) {
    return make("buffer", context, error);
}

static void *create_on(int platform, cl_context context, cl_int *error) {
    insist(live(context)->platform == &platforms[platform], "a pointer of the other platform");
    return make("buffer", context, error);
}

static void *create_on_a(cl_context context, cl_mem_flags flags, cl_bitfield more, size_t size, void *host, cl_int *error) { return create_on(0, context, error); }
static void *create_on_b(cl_context context, cl_mem_flags flags, cl_bitfield more, size_t size, void *host, cl_int *error) { return create_on(1, context, error); }
static cl_int enqueue_unknown(cl_command_queue queue, cl_event *event) { return enqueue(queue, event); }
static void *create_unknown(cl_context context) { return make("buffer", context, NULL); }

cl_mem clObtainBufferMOCK(cl_context context) { return create_unknown(context); }

static void *share(cl_mem buffer) { return retain(buffer) ? NULL : buffer; }

static cl_int scale_into(cl_context context, long a, long b, long c, long d, long e, long f, long g, long h, float x, double y, cl_mem *out) {
    insist(a == 1 && e == 5 && f == 6 && h == 8 && x == 0.5f && y == 2.25, "arguments that were changed on their way");
    *out = make("buffer", context, NULL);
    return CL_SUCCESS;
}

#define DEFINE_COMMAND(name, ...) \
    static cl_int mock_##name(cl_command_queue queue, __VA_ARGS__, WAITS_AND_EVENT) { return enqueue(queue, event); }
#define DEFINE_CREATOR(name, ...) \
    static void *mock_##name(__VA_ARGS__, cl_int *error) { return make(#name, parent, error); }
#define LIST_EXTENSION(name, ...) {#name, {mock_##name}},
VENDOR_COMMANDS(DEFINE_COMMAND)
VENDOR_CREATORS(DEFINE_CREATOR)

/* The second platform has one extension only. */
static void *extension(void *platform, const char *name) {
    static const struct {
        const char *name;
        void *functions[PLATFORMS];
    } extensions[] = {
        {"clIcdGetPlatformIDsKHR", {list_platforms}},
        {"clGetPlatformInfo", {info}},
        {"clHostMemAllocINTEL", {usm_alloc}},
        {"clDeviceMemAllocINTEL", {usm_device_alloc}},
        {"clSharedMemAllocINTEL", {usm_device_alloc}},
        {"clMemFreeINTEL", {usm_free}},
        {"clMemBlockingFreeINTEL", {usm_free}},
        {"clCreateSemaphoreWithPropertiesKHR", {create_semaphore}},
        {"clRetainSemaphoreKHR", {retain}},
        {"clReleaseSemaphoreKHR", {release}},
        {"clEnqueueSignalSemaphoresKHR", {signal_semaphores}},
        {"clImportMemoryARM", {import_memory}},
        {"clCreateBufferNV", {create_on_a, create_on_b}},
        {"clCreateWidgetMOCK", {create_unknown}},
        {"clEnqueueWidgetMOCK", {enqueue_unknown}},
        {"clObtainBufferMOCK", {create_unknown}},
        {"clShareMOCK", {share}},
        {"clScaleIntoMOCK", {scale_into}},
        {"clRetainRecordingQCOM", {retain}},
        {"clReleaseRecordingQCOM", {release}},
        VENDOR_COMMANDS(LIST_EXTENSION)
        VENDOR_CREATORS(LIST_EXTENSION)
    };
    for (size_t i = 0; i < sizeof extensions / sizeof *extensions; i++)
        if (strcmp(name, extensions[i].name) == 0) return extensions[i].functions[live(platform) - platforms];
    return NULL;
}

void *clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *name) { return extension(platform, name); }
void *clGetExtensionFunctionAddress(const char *name) { return extension(platforms, name); }

#define SLOT(name) .name = name
static const cl_icd_dispatch dispatch = {
    SLOT(clGetPlatformIDs), SLOT(clGetPlatformInfo), SLOT(clGetDeviceIDs), SLOT(clGetDeviceInfo), SLOT(clCreateSubDevices),
    SLOT(clRetainDevice), SLOT(clReleaseDevice), SLOT(clCreateContext), SLOT(clRetainContext), SLOT(clReleaseContext),
    SLOT(clGetContextInfo), SLOT(clSetContextDestructorCallback), SLOT(clCreateCommandQueue), SLOT(clCreateCommandQueueWithProperties),
    SLOT(clReleaseCommandQueue), SLOT(clGetCommandQueueInfo), SLOT(clFlush), SLOT(clFinish), SLOT(clEnqueueMarker),
    SLOT(clEnqueueMarkerWithWaitList), SLOT(clEnqueueMapBuffer), SLOT(clGetImageInfo), SLOT(clEnqueueWriteBuffer), SLOT(clEnqueueReadBuffer),
    SLOT(clWaitForEvents), SLOT(clEnqueueReadBufferRect), SLOT(clReleaseEvent), SLOT(clGetEventInfo), SLOT(clCreateBuffer), SLOT(clCreatePipe),
    SLOT(clRetainMemObject), SLOT(clReleaseMemObject), SLOT(clGetMemObjectInfo), SLOT(clSetMemObjectDestructorCallback),
    SLOT(clCreateProgramWithSource), SLOT(clLinkProgram), SLOT(clRetainProgram), SLOT(clReleaseProgram), SLOT(clGetProgramInfo),
    SLOT(clCreateKernel), SLOT(clReleaseKernel), SLOT(clGetKernelInfo), SLOT(clGetKernelArgInfo), SLOT(clSetKernelArg), SLOT(clEnqueueTask),
    SLOT(clUnloadPlatformCompiler), SLOT(clGetExtensionFunctionAddress), SLOT(clGetExtensionFunctionAddressForPlatform),
};
