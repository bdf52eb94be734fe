/* Makes 1 context and 4 buffers, and leaks one buffer by an extra retain. */
#include "case.h"

int main(void) {
    cl_context context = new_context();
    churn(context, 3);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, 40, NULL, NULL);
    ok(clRetainMemObject(buffer));
    ok(clReleaseMemObject(buffer));
    ok(clReleaseContext(context));
}
