/* A build fails, and the program cleans up. That deserves a note, and passes. */
// status: 0
// verdict: clean
#include "case.h"

int main(void) {
    cl_context context = new_context();
    const char *source = "kernel void broken(";
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    need(clBuildProgram(program, 0, NULL, NULL, NULL, NULL) != CL_SUCCESS);  // note: build-failed
    ok(clReleaseProgram(program));
    ok(clReleaseContext(context));
}
