/* The driver is asked for a kernel's parameters although the context has an error callback. */
#include "case.h"

static void ignore(const char *text, const void *detail, size_t size, void *data) {}

int main(void) {
    cl_context context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_ALL, ignore, NULL, NULL);
    cl_program program = new_program(context);
    cl_kernel kernel = clCreateKernel(program, "blur", NULL);
    cl_command_queue queue = new_queue(context);
    cl_event gate = clCreateUserEvent(context, NULL);
    cl_mem pixels = new_buffer(context, 16);
    ok(clEnqueueFillBuffer(queue, pixels, "", 1, 0, 16, 1, &gate, NULL));
    ok(clReleaseMemObject(pixels));
    ok(clSetKernelArg(kernel, 0, sizeof pixels, &pixels)); // error: use-after-release buffer
    ok(clSetUserEventStatus(gate, CL_COMPLETE));
    ok(clFinish(queue));
    ok(clReleaseEvent(gate));
    ok(clReleaseCommandQueue(queue));
    ok(clReleaseKernel(kernel));
    ok(clReleaseProgram(program));
    ok(clReleaseContext(context));
}
