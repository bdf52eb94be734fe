/* Leaks that are awkward to release. Each scenario's context says when it is destroyed. */
#include "scenario.h"

static void announce(cl_context context, void *unused) {
    (void)context, (void)unused;
    puts("context destroyed");
}

static cl_context watched_context(void) {
    cl_context context = new_context();
    ok(clSetContextDestructorCallback(context, announce, NULL));
    return context;
}

static void release_other(cl_mem gone, void *other) {
    (void)gone;
    ok(clRetainMemObject(other));
    for (int i = 0; i < 2; i++) ok(clReleaseMemObject(other));
}

/* One callback releases an older leak, and one a newer leak that is gone by then. */
SCENARIO(callbacks_release) {
    cl_context context = watched_context();
    cl_mem buffers[4];
    for (int i = 0; i < 4; i++) buffers[i] = new_buffer(context, 8);
    ok(clSetMemObjectDestructorCallback(buffers[1], release_other, buffers[0]));
    ok(clSetMemObjectDestructorCallback(buffers[2], release_other, buffers[3]));
    ok(clReleaseContext(context));
}

SCENARIO(command_buffer) {
    cl_context context = watched_context();
    cl_command_queue queue = new_queue(context);
    need(extension(clCreateCommandBufferKHR)(1, &queue, NULL, NULL));
    ok(clReleaseCommandQueue(queue));
    ok(clReleaseContext(context));
}

SCENARIO(extension_objects) {
    cl_context context = watched_context();
    need(extension(clHostMemAllocINTEL)(context, NULL, 10, 0, NULL));
    ok(extension(clRetainSemaphoreKHR)(extension(clCreateSemaphoreWithPropertiesKHR)(context, NULL, NULL)));
}

/* Waiting for this queue would never end. */
SCENARIO(stuck_queue) {
    cl_context context = watched_context();
    cl_command_queue queue = new_queue(context);
    need(clEnqueueMapBuffer(queue, new_buffer(context, 8), CL_TRUE, CL_MAP_READ, 0, 8, 0, NULL, NULL, NULL));
    cl_event never = clCreateUserEvent(context, NULL);
    ok(clEnqueueBarrierWithWaitList(queue, 1, &never, NULL));
}

static void never_end(void *unused) {
    for ((void)unused;;) pause();
}

/* The mapping can be closed only after a kernel that never ends. */
SCENARIO(endless_kernel) {
    cl_context context = watched_context();
    cl_command_queue queue = new_queue(context);
    need(clEnqueueMapBuffer(queue, new_buffer(context, 8), CL_TRUE, CL_MAP_READ, 0, 8, 0, NULL, NULL, NULL));
    ok(clEnqueueNativeKernel(queue, never_end, NULL, 0, 0, NULL, NULL, 0, NULL, NULL));
}

/* The child owns nothing: what it inherits is its parent's to release. */
SCENARIO(forked_child) {
    cl_context context = watched_context();
    if (!fork()) exit(0);
    need(context && wait(NULL) > 0);
}
