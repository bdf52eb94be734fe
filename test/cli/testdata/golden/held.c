/* Views that own nothing outrank a buffer, because they keep a larger one alive. */
#include "case.h"

static char pixels[8 << 20];

int main(void) {
    cl_context context = new_context();
    clCreateBuffer(context, CL_MEM_USE_HOST_PTR, sizeof pixels, pixels, NULL);
    clCreateBuffer(context, CL_MEM_READ_ONLY, 4096, NULL, NULL);
    cl_mem weights = clCreateBuffer(context, CL_MEM_READ_WRITE, 64 << 20, NULL, NULL);
    cl_buffer_region head = {0, 1024};
    for (int i = 0; i < 4; i++) clCreateSubBuffer(weights, 0, CL_BUFFER_CREATE_TYPE_REGION, &head, NULL);
    clReleaseMemObject(weights);
    clReleaseContext(context);
}
