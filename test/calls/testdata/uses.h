/* What uses.c and proper_uses.c share: a kernel, and a queue whose commands wait until `finish`. */
#include "scenario.h"

enum { MAPPED_BY_MALLOC = 64 << 20 };

static cl_context context;
static cl_command_queue queue;
static cl_event gate;
static cl_kernel kernel;

/* PoCL tells a kernel's parameters only if the program was built with no options. */
static void start(const char *options) {
    const char *source = "kernel void tag(global long *tags, long number) { if (tags) tags[0] = number; }";
    context = new_context();
    queue = new_queue(context);
    gate = clCreateUserEvent(context, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    ok(clBuildProgram(program, 0, NULL, options, NULL, NULL));
    need(kernel = clCreateKernel(program, "tag", NULL));
    ok(clReleaseProgram(program));
    ok(clSetKernelArg(kernel, 1, sizeof(cl_long), &(cl_long){0}));
    ok(clEnqueueBarrierWithWaitList(queue, 1, &gate, NULL));
}

static void release_all(void) {
    ok(clFinish(queue));
    ok(clReleaseEvent(gate));
    ok(clReleaseKernel(kernel));
    ok(clReleaseCommandQueue(queue));
    ok(clReleaseContext(context));
}

static void finish(void) {
    ok(clSetUserEventStatus(gate, CL_COMPLETE));
    release_all();
}

static void launch(cl_kernel launched) {
    ok(clEnqueueNDRangeKernel(queue, launched, 1, NULL, &(size_t){1}, NULL, 0, NULL, NULL));
}

static void set_buffer(cl_mem buffer) { ok(clSetKernelArg(kernel, 0, sizeof buffer, &buffer)); }

static int callbacks_done;

/* A callback that uses its event, and the event's queue. */
static void inspect(cl_event event, cl_int status, void *unused) {
    (void)status, (void)unused;
    cl_command_queue its_queue;
    cl_uint count;
    ok(clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof its_queue, &its_queue, NULL));
    ok(clGetCommandQueueInfo(its_queue, CL_QUEUE_REFERENCE_COUNT, sizeof count, &count, NULL));
    __atomic_add_fetch(&callbacks_done, 1, __ATOMIC_SEQ_CST);
}

static void await_callbacks(int count) {
    while (__atomic_load_n(&callbacks_done, __ATOMIC_SEQ_CST) < count) usleep(1000);
}
