/* The program ignores a refused argument, and gives up when the launch fails. Both calls are named. */
// status: 1
// leaks: unchecked
// opens: status 1
// says: CL_INVALID_ARG_SIZE
// says: CL_INVALID_KERNEL_ARGS
#include "case.h"

int main(void) {
    cl_context context = new_context();
    cl_command_queue queue = new_queue(context);
    cl_kernel kernel = clCreateKernel(new_program(context), "blur", NULL);
    size_t one = 1;
    int number = 7;
    clSetKernelArg(kernel, 0, sizeof number, &number);  // note: failed-call
    return !!clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, 0, NULL, NULL);  // note: failed-call
}
