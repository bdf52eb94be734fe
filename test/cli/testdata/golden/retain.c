/* Of two retains, one has no release. */
#include "case.h"

static void borrow(cl_mem buffer) {
    clRetainMemObject(buffer);
    clReleaseMemObject(buffer);
}

static void remember(cl_mem buffer) {
    clRetainMemObject(buffer);
}

int main(void) {
    cl_context context = new_context();
    for (int i = 0; i < 10; i++) {
        cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, 64, NULL, NULL);
        borrow(buffer);
        remember(buffer);
        clReleaseMemObject(buffer);
    }
    clReleaseContext(context);
}
