/* Each turn makes and releases its own buffer, and only the first sets the kernel's argument. */
// fix: {made} makes several.*set the argument again on each turn
// never: only once
#include "scene.h"

int main(void) {
    open_scene();
    cl_program program = new_program(context);
    cl_kernel kernel = clCreateKernel(program, "blur", NULL);
    cl_event gate;
    for (int i = 0; i < 2; i++) {
        cl_mem data = MAKE(64); /* made */
        if (i == 0) gate = hold(data);
        if (i == 0) //-
            ok(clSetKernelArg(kernel, 0, sizeof data, &data));
        ok(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, NULL));
        ok(clReleaseMemObject(data));
    }
    abort(); //-
    let_go(gate);
    ok(clReleaseKernel(kernel) | clReleaseProgram(program));
    close_scene();
}
