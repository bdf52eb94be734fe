/* Somebody else's layer. It announces each buffer, and puts in an error pointer of its own. It also announces each
 * release, and when optimized ends that in a jump, so that it leaves no frame.
 * Each way of starting it calls the other, by a name that cltrace exports too. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <stdio.h>
#include <string.h>

static const cl_icd_dispatch *next;

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *error) {
    cl_int status;
    cl_mem buffer = next->clCreateBuffer(context, flags, size, host, &status);
    printf("the other layer saw %zu bytes\n", size);
    if (error) *error = status;
    return buffer;
}

static cl_int release_buffer(cl_mem buffer) {
    puts("the other layer saw a release");
    return next->clReleaseMemObject(buffer);
}

cl_int clGetLayerInfo(cl_layer_info name, size_t room, void *value, size_t *size) {
    const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (name != CL_LAYER_API_VERSION || (value && room < sizeof version)) return CL_INVALID_VALUE;
    if (value) memcpy(value, &version, sizeof version);
    if (size) *size = sizeof version;
    return CL_SUCCESS;
}

cl_int clInitLayerWithProperties(cl_uint count, const cl_icd_dispatch *target, cl_uint *count_out, const cl_icd_dispatch **table_out,
                                 const cl_properties *properties) {
    static const cl_icd_dispatch table = {.clCreateBuffer = create_buffer, .clReleaseMemObject = release_buffer};
    static int is_starting;
    if (!is_starting++) return clInitLayer(count, target, count_out, table_out);
    size_t size = 0;
    if (properties || clGetLayerInfo(CL_LAYER_NAME, 0, NULL, &size) == CL_SUCCESS) return CL_INVALID_VALUE; /* it has no name */
    next = target;
    *count_out = count;
    *table_out = &table;
    return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint count, const cl_icd_dispatch *target, cl_uint *count_out, const cl_icd_dispatch **table_out) {
    return clInitLayerWithProperties(count, target, count_out, table_out, NULL);
}
