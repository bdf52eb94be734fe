#include "case.h"

void work(void) {
    cl_context context = new_context();
    clCreateBuffer(context, CL_MEM_READ_WRITE, 64, NULL, NULL); /* dropped */
    ok(clReleaseContext(context));
}
