/* Uses all of cltrace.h. It is strict C99, and C++ too. */
#include <cltrace.h>

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>

int main(void) {
    char text[4096] = "untouched", cut[8];
    uint64_t start = cltrace_checkpoint();
    printf("before OpenCL %ld\n", cltrace_leaks_since(start, NULL, 0));

    cl_platform_id platform;
    cl_device_id device;
    clGetPlatformIDs(1, &platform, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cltrace_intend_leak(context, "one for the whole process");
    cl_mem earlier = clCreateBuffer(context, CL_MEM_READ_WRITE, 1, NULL, NULL);

    uint64_t checkpoint = cltrace_checkpoint();
    printf("at the checkpoint %ld\n", cltrace_leaks_since(checkpoint, NULL, 0));
    cl_mem weights = clCreateBuffer(context, CL_MEM_READ_WRITE, 64, NULL, NULL);
    cltrace_name(weights, "weights");
    cltrace_name(NULL, NULL);
    clRetainMemObject(weights);
    printf("count %ld, of an unknown handle %ld\n", cltrace_count(weights), cltrace_count(text));
    long since = cltrace_leaks_since(checkpoint, text, sizeof text);
    printf("since the checkpoint %ld, %s\n", since, strstr(text, "weights") ? "named" : text[0] ? text : "no text");
    since = cltrace_leaks_since(start, cut, sizeof cut);
    printf("since the start %ld, in %d bytes\n", since, (int)strlen(cut));
    clReleaseMemObject(earlier);
    printf("released %ld\n", cltrace_count(earlier));
    return 0;
}
