/* A library whose blur leaks a buffer of its own, and whose make_mask gives its caller one. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

static cl_mem scratch(cl_context context) { return clCreateBuffer(context, CL_MEM_READ_WRITE, 64, NULL, NULL); }

void blur(cl_context context) { scratch(context); }

cl_mem make_mask(cl_context context) { return scratch(context); }
