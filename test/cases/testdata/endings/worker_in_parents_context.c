/* A worker is killed while it uses a buffer in the context that it inherited. It would have released that. */
// status: 0
// modes: run
// says: passed.*not judged
// never: fix:
#include "case.h"

int main(void) {
    cl_context context = new_context();
    if (!fork()) {
        cl_mem buffer = clCreateBuffer(context, 0, 64, NULL, NULL);  // live: buffer 1 64
        raise(SIGKILL);
        clReleaseMemObject(buffer);
    }
    wait(NULL);
    clReleaseContext(context);
}
