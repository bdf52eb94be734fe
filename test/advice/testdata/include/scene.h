/* A context and a queue that clean up after themselves, so that each program has only its own fault. */
#include "case.h"

static cl_context context;
static cl_command_queue queue;

static void close_scene(void) { ok(clFinish(queue) | clReleaseCommandQueue(queue) | clReleaseContext(context)); }

static void open_scene(void) {
    context = new_context();
    queue = new_queue(context);
}

static void fill(cl_mem buffer) { ok(clEnqueueFillBuffer(queue, buffer, "x", 1, 0, 64, 0, NULL, NULL) | clFinish(queue)); }

/* Keeps a buffer alive in the driver, so that a wrong release does not crash the program. */
static cl_event hold(cl_mem buffer) {
    cl_event gate = clCreateUserEvent(context, NULL);
    for (int i = 0; i < 8; i++) ok(clEnqueueFillBuffer(queue, buffer, "x", 1, 0, 64, 1, &gate, NULL));
    return gate;
}

static void let_go(cl_event gate) { ok(clSetUserEventStatus(gate, CL_COMPLETE) | clReleaseEvent(gate)); }

#define MAKE(size) clCreateBuffer(context, 0, size, NULL, NULL)
#define TOUCH(buffer) ok(clGetMemObjectInfo(buffer, CL_MEM_SIZE, 0, NULL, NULL))
#define MARK(event) ok(clEnqueueMarkerWithWaitList(queue, 0, NULL, event))
