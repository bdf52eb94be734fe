/* Refusals that a right program expects need no word. */
// status: 0
// never: CL_
#include "case.h"

int main(void) {
    cl_device_id id;
    clGetDeviceIDs(platform(), CL_DEVICE_TYPE_CUSTOM, 1, &id, NULL);
    cl_context context = new_context();
    cl_program program = new_program(context);
    need(!clCreateKernel(program, "faster_blur", NULL));
    ok(clReleaseProgram(program));
    ok(clReleaseContext(context));
}
