/* What the cases of pending commands share: a queue, a buffer, a kernel, and luck on demand. */
#include "case.h"

#include <malloc.h>
#include <sys/mman.h>

enum { BYTES = 4096 };

static cl_context context;
static cl_command_queue queue;
static cl_mem buffer;
static cl_program program;
static cl_kernel kernel;

static inline void set_up(void) {
    context = new_context();
    queue = new_queue(context);
    buffer = new_buffer(context, BYTES);
    program = new_program(context);
    need(kernel = clCreateKernel(program, "blur", NULL));
    ok(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
}

static inline void tear_down(void) {
    ok(clFinish(queue));
    ok(clReleaseKernel(kernel));
    ok(clReleaseProgram(program));
    ok(clReleaseMemObject(buffer));
    ok(clReleaseCommandQueue(queue));
    ok(clReleaseContext(context));
}

/* Calls clFinish through the driver's own table, where cltrace does not see it. The fault then does no harm. */
static inline void be_lucky(cl_command_queue which) {
    enum { FINISH = 47 };
    ok(((cl_int(*)(cl_command_queue))(*(void ***)which)[FINISH])(which));
}

static inline cl_command_queue new_unordered_queue(void) {
    cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0};
    cl_command_queue made = clCreateCommandQueueWithProperties(context, device(), properties, NULL);
    need(made);
    return made;
}

/* Returns a new block that a write in a queue now has. */
static inline char *written(cl_command_queue in, cl_event *event) {
    char *block = (char *)calloc(1, BYTES);
    ok(clEnqueueWriteBuffer(in, buffer, CL_FALSE, 0, BYTES, block, 0, NULL, event));
    return block;
}

static inline void launch(cl_command_queue in, cl_event *event) {
    size_t one = 1;
    ok(clEnqueueNDRangeKernel(in, kernel, 1, NULL, &one, NULL, 0, NULL, event));
}

static inline void read_now(cl_command_queue in) {
    int answer;
    ok(clEnqueueReadBuffer(in, buffer, CL_TRUE, 0, sizeof answer, &answer, 0, NULL, NULL));
}

static inline void await_flag(const int *flag) {
    while (!__atomic_load_n(flag, __ATOMIC_ACQUIRE)) usleep(500);
}

static inline void raise_flag(int *flag) { __atomic_store_n(flag, 1, __ATOMIC_RELEASE); }
