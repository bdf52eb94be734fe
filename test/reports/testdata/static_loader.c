/* A loader that is linked statically is a frame in the program itself, with the name of the OpenCL function. */
#include "case.h"

__attribute__((visibility("hidden"))) cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size,
                                                            void *host, cl_int *status) {
    __typeof__(clCreateBuffer) *next = (__typeof__(next))dlsym(RTLD_DEFAULT, "clCreateBuffer");
    return next(context, flags, size, host, status);
}

int main(void) {
    cl_context context = new_context();
    clCreateBuffer(context, CL_MEM_READ_WRITE, 64, NULL, NULL); /* dropped */
    ok(clReleaseContext(context));
}
