/* The host-side cost of OpenCL calls, made from 16 frames down.
 *
 *   cc -O2 -g calls.c -o calls -lOpenCL -lpthread
 *   ./calls WORKLOAD [iterations] [threads]
 *
 * It prints wall nanoseconds per iteration of one of the workloads below. "./calls device" names the device. */
#include <pthread.h>
#include <string.h>
#include <ucontext.h>

#include "workload.h"

enum { DEPTH = 16, DEEP = 200, STACKS = 5000, FORKS = 13, MAX_THREADS = 64, BATCH = 256, WARM_UP = 1000 };
enum { ARGUMENTS = 8, POOL = 256, FIBERS = 1000, FIBER_BYTES = 64 << 10, FIBER_TURN = 32, MOST_FORKS = 20 };
enum { BUFFER_BYTES = 4096, SOURCES = 16 };

/* What each thread has for itself. */
struct tools {
    cl_command_queue queue;
    cl_kernel kernel, wide_kernel;
    cl_mem pool[POOL];
};

static cl_device_id device;
static cl_context context;
static cl_program program;
static long iterations;
static pthread_barrier_t gate;
static volatile int not_a_tail_call;

static inline __attribute__((always_inline)) cl_mem new_buffer(void) {
    cl_int err;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, BUFFER_BYTES, NULL, &err);
    must(err);
    return buffer;
}

typedef void workload(long n, struct tools *tools);

__attribute__((noinline)) static void descend(int depth, workload *work, long n, struct tools *tools) {
    if (depth) descend(depth - 1, work, n, tools);
    else work(n, tools);
    not_a_tail_call = depth;
}

/* Retains and releases one buffer. */
static void retain(long n, struct tools *tools) {
    cl_mem buffer = tools->pool[0];
    for (long i = 0; i < n; i++) {
        must(clRetainMemObject(buffer));
        must(clReleaseMemObject(buffer));
    }
}

/* Creates and releases a buffer. */
static void buffer(long n, struct tools *tools) {
    (void)tools;
    for (long i = 0; i < n; i++) must(clReleaseMemObject(new_buffer()));
}

/* Each bit of the path picks one of two calls, so all the stacks have one depth and end at one line. */
__attribute__((noinline)) static void branch(int forks, long path) {
    if (!forks) {
        cl_mem buffer = new_buffer();
        if (path >= 0) must(clReleaseMemObject(buffer));
    } else if (path & 1) {
        branch(forks - 1, path >> 1);
        not_a_tail_call = 1;
    } else {
        branch(forks - 1, path >> 1);
        not_a_tail_call = 2;
    }
}

/* As buffer, from each of 5,000 stacks in turn. */
static void spread(long n, struct tools *tools) {
    (void)tools;
    for (long i = 0; i < n; i++) branch(FORKS, i % STACKS);
}

/* As buffer, each time from a new stack. */
static void stacks(long n, struct tools *tools) {
    (void)tools;
    for (long i = 0; i < n; i++) branch(MOST_FORKS, i);
}

/* As stacks, with no release: a negative path leaks. */
static void leaks(long n, struct tools *tools) {
    (void)tools;
    for (long i = 0; i < n; i++) branch(MOST_FORKS, ~i);
}

static void launch_one(struct tools *tools, cl_kernel kernel, long number) {
    size_t one = 1;
    cl_event event;
    must(clEnqueueNDRangeKernel(tools->queue, kernel, 1, NULL, &one, NULL, 0, NULL, &event));
    must(clReleaseEvent(event));
    if (number % BATCH == BATCH - 1) must(clFinish(tools->queue));
}

/* Launches a kernel with an event, and releases the event. */
static void launch(long n, struct tools *tools) {
    for (long i = 0; i < n; i++) launch_one(tools, tools->kernel, i);
    must(clFinish(tools->queue));
}

/* As launch, after setting eight arguments to other buffers than last time. */
static void arguments(long n, struct tools *tools) {
    for (long i = 0; i < n; i++) {
        for (cl_uint a = 0; a < ARGUMENTS; a++)
            must(clSetKernelArg(tools->wide_kernel, a, sizeof(cl_mem), &tools->pool[(i % 2) * ARGUMENTS + a]));
        launch_one(tools, tools->wide_kernel, i);
    }
    must(clFinish(tools->queue));
}

/* Writes 4 KiB without blocking, from each of 16 blocks in turn. */
static void writes(long n, struct tools *tools) {
    char *sources = calloc(SOURCES, BUFFER_BYTES);
    for (long i = 0; i < n; i++) {
        must(clEnqueueWriteBuffer(tools->queue, tools->pool[i % SOURCES], CL_FALSE, 0, BUFFER_BYTES,
                                  sources + i % SOURCES * BUFFER_BYTES, 0, NULL, NULL));
        if (i % BATCH == BATCH - 1) must(clFinish(tools->queue));
    }
    must(clFinish(tools->queue));
    free(sources);
}

__attribute__((noinline)) static void mix_once(int forks, unsigned bits, struct tools *tools) {
    cl_mem *one = &tools->pool[(bits >> 8) % POOL], *other = &tools->pool[(bits >> 16) % POOL];
    size_t size;
    cl_int err;
    if (forks && bits & 1) {
        mix_once(forks - 1, bits >> 1, tools);
        not_a_tail_call = 1;
    } else if (forks) {
        mix_once(forks - 1, bits >> 1, tools);
        not_a_tail_call = 2;
    } else {
        must(clReleaseMemObject(*one));
        *one = new_buffer();
        must(clRetainMemObject(*other));
        must(clSetKernelArg(tools->wide_kernel, bits % ARGUMENTS, sizeof *one, one));
        must(clGetMemObjectInfo(*other, CL_MEM_SIZE, sizeof size, &size, NULL));
        cl_event event = clCreateUserEvent(context, &err);
        must(err);
        must(clReleaseMemObject(*other));
        must(clSetUserEventStatus(event, CL_COMPLETE)); /* or NVIDIA's driver waits for it in the end */
        must(clReleaseEvent(event));
    }
}

/* Nine different calls, on buffers picked at random from 256, from one of 32 stacks picked at random. */
static void mixed(long n, struct tools *tools) {
    unsigned seed = 1;
    for (long i = 0; i < n; i++) mix_once(5, (unsigned)rand_r(&seed), tools);
}

static __thread ucontext_t scheduler, *running;
static __thread struct tools *fiber_tools;

static void run_fiber(void) {
    volatile char pages[8192];
    for (pages[0] = 1; pages[0]; swapcontext(running, &scheduler)) descend(DEPTH, buffer, FIBER_TURN, fiber_tools);
}

static void make_fiber(ucontext_t *fiber) {
    getcontext(fiber);
    fiber->uc_stack = (stack_t){.ss_sp = malloc(FIBER_BYTES), .ss_size = FIBER_BYTES};
    makecontext(fiber, run_fiber, 0);
}

/* As buffer, on 1,000 fibers that take turns of 32 iterations. */
static void fiber(long n, struct tools *tools) {
    static __thread ucontext_t *fibers;
    if (!fibers) {
        fibers = calloc(FIBERS, sizeof *fibers);
        for (int i = 0; i < FIBERS; i++) make_fiber(&fibers[i]);
    }
    fiber_tools = tools;
    for (long turn = 0; turn < n / FIBER_TURN; turn++) swapcontext(&scheduler, running = &fibers[turn % FIBERS]);
}

/* Makes an event, and never releases it. */
static void hold(long n, struct tools *tools) {
    (void)tools;
    for (long i = 0; i < n; i++) {
        cl_int err;
        clCreateUserEvent(context, &err);
        must(err);
    }
}

static const struct choice {
    const char *name;
    workload *work;
    int depth;
    long warm_up;
} workloads[] = {
    {"retain", retain, DEPTH, WARM_UP},
    {"buffer", buffer, DEPTH, WARM_UP},
    {"deep", buffer, DEEP, WARM_UP},
    {"spread", spread, DEPTH - FORKS, WARM_UP},
    {"launch", launch, DEPTH, WARM_UP},
    {"arguments", arguments, DEPTH, WARM_UP},
    {"write", writes, DEPTH, WARM_UP},
    {"mixed", mixed, DEPTH - 5, WARM_UP},
    {"fiber", fiber, 0, (FIBERS * FIBER_TURN)},
    {"hold", hold, DEPTH, 0},
    {"stacks", stacks, 0, 0},
    {"leaks", leaks, 0, 0},
    {0},
};

static const struct choice *chosen = workloads;

static cl_kernel new_kernel(const char *name) {
    cl_int err;
    cl_kernel kernel = clCreateKernel(program, name, &err);
    must(err);
    return kernel;
}

/* Each worker reads the clock itself, because another thread may not run until all the work is done. */
struct worker {
    pthread_t id;
    double start, end;
};

static void *run_worker(void *argument) {
    struct worker *worker = argument;
    cl_int err;
    struct tools tools = {.kernel = new_kernel("nop"), .wide_kernel = new_kernel("wide")};
    tools.queue = clCreateCommandQueueWithProperties(context, device, NULL, &err);
    must(err);
    for (int i = 0; i < POOL; i++) tools.pool[i] = new_buffer();
    must(clSetKernelArg(tools.kernel, 0, sizeof(cl_mem), &tools.pool[0]));
    descend(chosen->depth, chosen->work, chosen->warm_up, &tools);
    pthread_barrier_wait(&gate);
    worker->start = now_ns();
    descend(chosen->depth, chosen->work, iterations, &tools);
    worker->end = now_ns();
    pthread_barrier_wait(&gate);
    must(clReleaseKernel(tools.kernel));
    must(clReleaseKernel(tools.wide_kernel));
    for (int i = 0; i < POOL; i++) must(clReleaseMemObject(tools.pool[i]));
    must(clReleaseCommandQueue(tools.queue));
    return NULL;
}

static void find_device(void) {
    cl_platform_id platforms[8];
    cl_uint count;
    must(clGetPlatformIDs(8, platforms, &count));
    for (cl_uint i = 0; i < count && i < 8 && !device; i++)
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, &device, NULL)) device = NULL;
}

int main(int argc, char **argv) {
    const char *name = argc > 1 ? argv[1] : "buffer";
    iterations = argc > 2 ? atol(argv[2]) : 1000000;
    int threads = argc > 3 ? atoi(argv[3]) : 1;
    find_device();
    if (!strcmp(name, "device")) {
        char text[256];
        must(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof text, text, NULL));
        return puts(text) < 0;
    }
    while (chosen->name && strcmp(chosen->name, name) != 0) chosen++;
    if (!chosen->name || iterations < 1 || threads < 1 || threads > MAX_THREADS) {
        fprintf(stderr, "usage: calls WORKLOAD [iterations] [threads, up to %d]\n", MAX_THREADS);
        return 2;
    }

    cl_int err;
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &err);
    must(err);
    const char *source = "kernel void nop(global int *p) {}\n"
                         "kernel void wide(global int *a, global int *b, global int *c, global int *d,\n"
                         "                 global int *e, global int *f, global int *g, global int *h) {}";
    program = clCreateProgramWithSource(context, 1, &source, NULL, &err);
    must(err);
    must(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));

    struct worker workers[MAX_THREADS];
    pthread_barrier_init(&gate, NULL, threads + 1);
    for (int i = 0; i < threads; i++) pthread_create(&workers[i].id, NULL, run_worker, &workers[i]);
    pthread_barrier_wait(&gate);
    pthread_barrier_wait(&gate);
    double start = now_ns(), end = 0;
    for (int i = 0; i < threads; i++) {
        if (workers[i].start < start) start = workers[i].start;
        if (workers[i].end > end) end = workers[i].end;
    }
    printf("%.1f\n", (end - start) / iterations);
    for (int i = 0; i < threads; i++) pthread_join(workers[i].id, NULL);

    must(clReleaseProgram(program));
    must(clReleaseContext(context));
    return 0;
}
