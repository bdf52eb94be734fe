/* On a CPU a kernel's fault is the process's. The report names the kernel. */
// status: nonzero
// sudden: yes
// leaks: unchecked
// says: kernel "sharpen"
#include "case.h"

int main(void) {
    cl_context context = new_context();
    cl_command_queue queue = new_queue(context);
    cl_kernel kernel = clCreateKernel(new_program(context), "sharpen", NULL);
    size_t one = 1;
    ok(clSetKernelArg(kernel, 0, sizeof(cl_mem), NULL));
    ok(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, 0, NULL, NULL));
    sleep(30);
}
