/* Right programs, at which cltrace makes calls of its own. They run on the mock driver. */
#include "scenario.h"

static void print_error(const char *text, const void *detail, size_t size, void *prefix) {
    (void)detail, (void)size;
    printf("%s: %s\n", (char *)prefix, text);
}

/* The callback must hear of the program's two failures, and of no other. */
SCENARIO(kernel_and_large_buffer) {
    cl_device_id id = device();
    cl_context context = clCreateContext(NULL, 1, &id, print_error, "heard", NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &(const char *){SOURCE}, NULL, NULL);
    cl_kernel kernel = clCreateKernel(program, "blur", NULL);
    need(!clCreateBuffer(context, 0, 0, NULL, NULL));
    if (arguments[0]) need(clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_NAME, 0, NULL, NULL) != CL_SUCCESS);
    ok(clReleaseMemObject(new_buffer(context, 64 << 20)));
    ok(clReleaseKernel(kernel));
    ok(clReleaseProgram(program));
    ok(clReleaseContext(context));
}
