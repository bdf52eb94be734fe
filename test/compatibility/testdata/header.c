/* Asks cltrace.h for a context's count. It is C99, and C++ too. */
#include <cltrace.h>

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <gnu/libc-version.h>
#include <stdio.h>

int main(void) {
    cl_platform_id platform;
    cl_device_id device;
    clGetPlatformIDs(1, &platform, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    printf("glibc %s, count %ld\n", gnu_get_libc_version(), cltrace_count(context));
    return clReleaseContext(context);
}
