/* Leaks a buffer and a kernel that are both named by the first argument. The second is that name as a C string. */
#include "case.h"
#include "cltrace.h"

int main(int argc, char **argv) {
    need(argc == 3);
    cl_context context = new_context();
    cltrace_name(new_buffer(context, 64), argv[1]); /* "</script><b>]]>&{0}" */

    const char *parts[] = {"kernel void f(void) __asm__(", argv[2], "); kernel void f(void) {}"};
    cl_program program = clCreateProgramWithSource(context, 3, parts, NULL, NULL);
    ok(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    need(clCreateKernel(program, argv[1], NULL));
    ok(clReleaseProgram(program));
    ok(clReleaseContext(context));
    return 0;
}
