/* A stub library, as projects ship to make OpenCL optional. It forwards to the library that STUB_TARGET names. */
#include "case.h"

static void *real(const char *name) {
    static void *library;
    if (!library) library = dlopen(getenv("STUB_TARGET"), RTLD_NOW);
    need(library);
#ifdef WITH_USER
    return dlvsym(library, name, "OPENCL_1.0");
#else
    return dlsym(library, name);
#endif
}

#define FORWARD(result, name, parameters, ...) \
    result name parameters { return ((__typeof__(name) *)real(#name))(__VA_ARGS__); }

typedef void complaint(const char *, const void *, size_t, void *);

FORWARD(cl_int, clGetPlatformIDs, (cl_uint a, cl_platform_id *b, cl_uint *c), a, b, c)
FORWARD(cl_int, clGetDeviceIDs, (cl_platform_id a, cl_device_type b, cl_uint c, cl_device_id *d, cl_uint *e), a, b, c, d, e)
FORWARD(cl_context, clCreateContext, (const cl_context_properties *a, cl_uint b, const cl_device_id *c, complaint *d, void *e, cl_int *f), a, b, c, d, e, f)
FORWARD(cl_int, clReleaseContext, (cl_context a), a)
FORWARD(cl_mem, clCreateBuffer, (cl_context a, cl_mem_flags b, size_t c, void *d, cl_int *e), a, b, c, d, e)
FORWARD(cl_int, clRetainMemObject, (cl_mem a), a)
FORWARD(cl_int, clReleaseMemObject, (cl_mem a), a)

/* A plugin with the stubs built in and no import of dlsym looks like a driver that calls itself. */
#ifdef WITH_USER
void leak_through_stubs(void) {
    cl_context context = new_context();
    need(clCreateBuffer(context, CL_MEM_READ_WRITE, 64, NULL, NULL));
    ok(clReleaseContext(context));
}
#endif
