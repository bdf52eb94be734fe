/* A test that is clean, leaks or uses no OpenCL, by the first letter of its name. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    if (argv[1][0] == 'p') return 0;
    cl_context context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_ALL, NULL, NULL, NULL);
    if (!context) return 1;
    return argv[1][0] == 'l' ? 0 : clReleaseContext(context);
}
