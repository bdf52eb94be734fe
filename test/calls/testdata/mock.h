/* What the mock driver offers beyond the OpenCL headers. */
#define MOCK_REFUSES_RETAIN (1 << 20) /* a buffer's flag */

cl_mem clCreateBufferNV(cl_context context, cl_mem_flags flags, cl_bitfield more, size_t size, void *host, cl_int *error);
cl_mem clCreateWidgetMOCK(cl_context context);
cl_mem clObtainBufferMOCK(cl_context context);
cl_mem clShareMOCK(cl_mem buffer);
cl_int clScaleIntoMOCK(cl_context context, long a, long b, long c, long d, long e, long f, long g, long h, float x, double y, cl_mem *out);

#include "mock_vendors.h"
