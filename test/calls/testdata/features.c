/* Parts of OpenCL that only the mock driver has. */
#include "scenario.h"

#include "mock.h"

SCENARIO(usm) {
    cl_context context = new_context();
    ok(extension(clMemFreeINTEL)(context, extension(clHostMemAllocINTEL)(context, NULL, 1, 0, NULL)));
    ok(extension(clMemBlockingFreeINTEL)(context, extension(clSharedMemAllocINTEL)(context, device(), NULL, 2, 0, NULL)));
    ok(extension(clMemFreeINTEL)(context, NULL));
    need(extension(clHostMemAllocINTEL)(context, NULL, 10, 0, NULL));
    need(extension(clDeviceMemAllocINTEL)(context, device(), NULL, 20, 0, NULL));
    need(extension(clSharedMemAllocINTEL)(context, device(), NULL, 30, 0, NULL));
    ok(clReleaseContext(context));
}

SCENARIO(semaphores) {
    cl_context context = new_context();
    cl_command_queue queue = new_queue(context);
    ok(extension(clReleaseSemaphoreKHR)(extension(clCreateSemaphoreWithPropertiesKHR)(context, NULL, NULL)));
    cl_semaphore_khr semaphore = extension(clCreateSemaphoreWithPropertiesKHR)(context, NULL, NULL);
    cl_event event;
    ok(extension(clRetainSemaphoreKHR)(semaphore));
    ok(extension(clEnqueueSignalSemaphoresKHR)(queue, 1, &semaphore, NULL, 0, NULL, &event));
    ok(extension(clReleaseSemaphoreKHR)(semaphore));
    ok(clReleaseCommandQueue(queue));
    ok(clReleaseContext(context));
}

SCENARIO(failed_link) {
    cl_context context = new_context();
    cl_int error;
    ok(clReleaseProgram(clLinkProgram(context, 0, NULL, "-fail", 0, NULL, NULL, NULL, NULL)));
    need(clLinkProgram(context, 0, NULL, "-fail", 0, NULL, NULL, NULL, &error) && error == CL_LINK_PROGRAM_FAILURE);
    ok(clReleaseContext(context));
}

static void keep_program(cl_program program, void *label) {
    puts(label);
    ok(clRetainProgram(program));
}

static void drop_program(cl_program program, void *label) {
    puts(label);
    ok(clReleaseProgram(program));
}

SCENARIO(link_callbacks) {
    cl_context context = new_context();
    need(clLinkProgram(context, 0, NULL, "", 0, NULL, drop_program, "dropped early", NULL));
    need(clLinkProgram(context, 0, NULL, "-late -fail", 0, NULL, drop_program, "dropped late", NULL));
    ok(clUnloadPlatformCompiler(platform()));
    ok(clReleaseProgram(clLinkProgram(context, 0, NULL, "", 0, NULL, keep_program, "kept early", NULL)));
    cl_program late = clLinkProgram(context, 0, NULL, "-late", 0, NULL, keep_program, "kept late", NULL);
    ok(clUnloadPlatformCompiler(platform()));
    ok(clReleaseProgram(late));
    ok(clReleaseContext(context));
}

static cl_command_queue default_queue(cl_context context) {
    const cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT, 0};
    return clCreateCommandQueueWithProperties(context, device(), properties, NULL);
}

SCENARIO(default_queues) {
    for (int releases = 2; releases > 0; releases--) {
        cl_context context = new_context();
        cl_command_queue queue = default_queue(context);
        need(default_queue(context) == queue);
        for (int i = 0; i < releases; i++) ok(clReleaseCommandQueue(queue));
        ok(clReleaseContext(context));
    }
}

SCENARIO(two_platforms) {
    cl_platform_id ids[2];
    ok(clGetPlatformIDs(2, ids, NULL));
    __typeof__(clCreateBufferNV) *create[] = {extension_of(ids[0], clCreateBufferNV), extension_of(ids[1], clCreateBufferNV)};
    need(create[0] != create[1] && create[0] == extension_of(ids[0], clCreateBufferNV));
    need(!extension_of(ids[0], clImportMemoryARM) != !extension_of(ids[1], clImportMemoryARM));
    for (int i = 0; i < 2; i++) {
        cl_device_id id;
        ok(clGetDeviceIDs(ids[i], CL_DEVICE_TYPE_ALL, 1, &id, NULL));
        cl_context context = clCreateContext(NULL, 1, &id, NULL, NULL, NULL);
        need(create[i](context, 0, 0, 100 << i, NULL, NULL));
        ok(clReleaseContext(context));
    }
}

SCENARIO(import_and_pipe) {
    static char memory[48];
    cl_context context = new_context();
    need(extension(clImportMemoryARM)(context, CL_MEM_READ_WRITE, NULL, memory, sizeof memory, NULL));
    need(clCreatePipe(context, 0, 4, 16, NULL, NULL));
    ok(clReleaseContext(context));
}

SCENARIO(refused_retain) {
    cl_context context = new_context();
    cl_mem buffer = clCreateBuffer(context, MOCK_REFUSES_RETAIN, 8, NULL, NULL);
    need(clRetainMemObject(buffer) != CL_SUCCESS);
    ok(clReleaseMemObject(buffer));
    ok(clReleaseContext(context));
}

SCENARIO(refused_late_retain) {
    cl_context context = new_context();
    cl_mem buffer = clCreateBuffer(context, MOCK_REFUSES_RETAIN, 8, NULL, NULL);
    ok(clReleaseMemObject(buffer));
    ok(clReleaseContext(context));
    need(clRetainMemObject(buffer) != CL_SUCCESS);
}

SCENARIO(crashing_retain) {
    cl_context context = new_context();
    ok(clReleaseContext(context));
    ok(clRetainContext(context));
}

SCENARIO(crashing_release) {
    cl_context context = new_context();
    for (int i = 0; i < 2; i++) ok(clReleaseContext(context));
}

SCENARIO(crashing_use) {
    cl_context context = new_context();
    ok(clReleaseContext(context));
    new_buffer(context, 8);
}

/* The sub-device outlives its last release, in the context, and is then retained through a query. */
SCENARIO(borrowed_sub_device) {
    cl_device_id parts[2], borrowed;
    ok(clCreateSubDevices(device(), NULL, 2, parts, NULL));
    cl_context context = clCreateContext(NULL, 1, parts, NULL, NULL, NULL);
    ok(clReleaseDevice(parts[0]));
    ok(clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof borrowed, &borrowed, NULL));
    ok(clRetainDevice(borrowed));
    ok(clReleaseDevice(borrowed));
    ok(clReleaseContext(context));
    ok(clReleaseDevice(device()));
}

/* The new buffer lies where a released one did. */
SCENARIO(unknown_creator) {
    cl_context context = new_context();
    churn(context, 1);
    cl_mem widget = extension(clCreateWidgetMOCK)(context);
    need(widget);
    ok(clReleaseMemObject(widget));
    ok(clReleaseContext(context));
}

/* The second event lies where the first did. */
SCENARIO(unknown_command) {
    cl_context context = new_context();
    cl_command_queue queue = new_queue(context);
    cl_int (*enqueue)(cl_command_queue, cl_event *) = clGetExtensionFunctionAddressForPlatform(platform(), "clEnqueueWidgetMOCK");
    cl_event first, second;
    ok(clEnqueueMarker(queue, &first));
    ok(clReleaseEvent(first));
    ok(enqueue(queue, &second));
    need(second == first);
    ok(clReleaseEvent(second));
    ok(clReleaseCommandQueue(queue));
    ok(clReleaseContext(context));
}

/* An unknown command excuses only the events that were released before a call of it. */
SCENARIO(error_beside_an_unknown_command) {
    cl_context context = new_context();
    cl_command_queue queue = new_queue(context);
    cl_int (*enqueue)(cl_command_queue, cl_event *) = clGetExtensionFunctionAddressForPlatform(platform(), "clEnqueueWidgetMOCK");
    if (arguments[0]) ok(enqueue(queue, NULL));
    cl_event marker;
    ok(clEnqueueMarker(queue, &marker));
    ok(clReleaseEvent(marker));
    ok(clEnqueueMarkerWithWaitList(queue, 1, &marker, NULL));
    ok(clReleaseCommandQueue(queue));
    ok(clReleaseContext(context));
}

SCENARIO(unknown_handle) {
    cl_context context = new_context();
    ok(clReleaseMemObject(extension(clObtainBufferMOCK)(context)));
    ok(clReleaseContext(context));
}

SCENARIO(missing_extensions) {
    cl_context context = new_context();
    need(!clGetExtensionFunctionAddress("clSVMAllocARM") && !extension(clSVMAllocARM));
    need(extension(clCreateBufferNV)(context, 0, 0, 24, NULL, NULL));
    ok(clReleaseContext(context));
}

SCENARIO(many_arguments) {
    cl_context context = new_context();
    cl_command_queue queue = new_queue(context);
    cl_event event;
    size_t digits;
    ok(clEnqueueReadBufferRect(queue, NULL, CL_TRUE, NULL, NULL, NULL, 1, 2, 3, 4, &digits, 0, NULL, &event));
    need(digits == 1234);
    ok(clReleaseCommandQueue(queue));
    ok(clReleaseContext(context));
}

SCENARIO(drivers_own_calls) {
    cl_context context = new_context();
    cl_command_queue queue = clCreateCommandQueue(context, device(), 0, NULL);
    cl_event marker;
    ok(clEnqueueMarker(queue, &marker));
    ok(clReleaseEvent(marker));
    ok(clFlush(queue));
    ok(clReleaseCommandQueue(queue));
    ok(clReleaseContext(context));
}

static void release_next(cl_mem gone, void *next) {
    (void)gone;
    clReleaseMemObject(next);
}

/* When optimized, each callback jumps to the release, which then returns straight to the driver. */
SCENARIO(tail_calling_callbacks) {
    cl_context context = new_context();
    cl_mem chain[] = {new_buffer(context, 1), new_buffer(context, 2), new_buffer(context, 3)};
    for (int i = 0; i < 2; i++) ok(clSetMemObjectDestructorCallback(chain[i], release_next, chain[i + 1]));
    ok(clReleaseMemObject(chain[0]));
    ok(clReleaseContext(context));
}

static void replace(cl_mem gone, void *context) {
    cl_mem reborn = new_buffer(context, 8);
    need(reborn == gone);
    ok(clReleaseMemObject(reborn));
}

SCENARIO(address_reused_in_callback) {
    cl_context context = new_context();
    cl_mem buffer = new_buffer(context, 8);
    ok(clSetMemObjectDestructorCallback(buffer, replace, context));
    ok(clReleaseMemObject(buffer));
    ok(clReleaseContext(context));
}
