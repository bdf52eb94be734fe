/* A loader for simple.c and late.c that knows only the newer half of the layer API: it starts its layer with
 * clInitLayerWithProperties, and ends it with clDeinitLayer at exit. Its one driver is MOCK_DRIVER. */
#include "case.h"

#include <CL/cl_icd.h>

static const cl_icd_dispatch *top;
static cl_platform_id the_platform;
static void *layer;

static void stop(void) {
    cl_int (*deinit)(void) = dlsym(layer, "clDeinitLayer");
    top = NULL;
    ok(deinit());
    puts("driver unloaded");
}

static void start(void) {
    void *driver = dlopen(getenv("MOCK_DRIVER"), RTLD_NOW);
    need(driver);
    cl_int (*list)(cl_uint, cl_platform_id *, cl_uint *) = dlsym(driver, "clIcdGetPlatformIDsKHR");
    ok(list(1, &the_platform, NULL));
    need(layer = dlopen(getenv("OPENCL_LAYERS"), RTLD_NOW));
    cl_int (*init)(cl_uint, const cl_icd_dispatch *, cl_uint *, const cl_icd_dispatch **, const cl_properties *) =
        dlsym(layer, "clInitLayerWithProperties");
    const cl_icd_dispatch *below = *(const cl_icd_dispatch **)the_platform;
    const cl_properties none[] = {0};
    cl_uint count = sizeof *below / sizeof(void *), given;
    ok(init(count, below, &given, &top, none));
    need(given == count);
    atexit(stop);
}

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id *out, cl_uint *count) {
    need(room == 1 && !count);
    if (!layer) start();
    *out = the_platform;
    return CL_SUCCESS;
}

cl_int clGetDeviceIDs(cl_platform_id id, cl_device_type type, cl_uint room, cl_device_id *out, cl_uint *count) {
    return (*(const cl_icd_dispatch **)id)->clGetDeviceIDs(id, type, room, out, count);
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint count, const cl_device_id *devices,
                           void (*notify)(const char *, const void *, size_t, void *), void *data, cl_int *error) {
    return top->clCreateContext(properties, count, devices, notify, data, error);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *error) {
    return top->clCreateBuffer(context, flags, size, host, error);
}

/* As in a real loader, these refuse once it has begun to stop. */
cl_int clRetainMemObject(cl_mem buffer) { return top ? top->clRetainMemObject(buffer) : CL_INVALID_OPERATION; }
cl_int clReleaseMemObject(cl_mem buffer) { return top ? top->clReleaseMemObject(buffer) : CL_INVALID_OPERATION; }
cl_int clReleaseContext(cl_context context) { return top ? top->clReleaseContext(context) : CL_INVALID_OPERATION; }
