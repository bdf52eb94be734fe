/* An assignment that releases before it retains. The driver accepts that while a command still has the buffer. */
#include "case.h"

static void assign(cl_mem *to, cl_mem from) {
    ok(clReleaseMemObject(*to));
    ok(clRetainMemObject(*to = from)); // error: retain-after-release buffer
}

int main(void) {
    cl_context context = new_context();
    cl_command_queue queue = new_queue(context);
    cl_event gate = clCreateUserEvent(context, NULL);
    cl_mem pixels = new_buffer(context, 16);
    ok(clEnqueueFillBuffer(queue, pixels, "", 1, 0, 16, 1, &gate, NULL));
    assign(&pixels, pixels);
    ok(clSetUserEventStatus(gate, CL_COMPLETE));
    ok(clFinish(queue));
    ok(clReleaseMemObject(pixels));
    ok(clReleaseEvent(gate));
    ok(clReleaseCommandQueue(queue));
    ok(clReleaseContext(context));
}
