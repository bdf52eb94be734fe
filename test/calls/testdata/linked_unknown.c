/* The program is linked with the driver, and calls a creator that cltrace cannot wrap. */
#include "case.h"

#include "mock.h"

int main(void) {
    cl_context context = new_context();
    cl_mem first = new_buffer(context, 8);
    ok(clReleaseMemObject(first));
    need(clObtainBufferMOCK(context) == first);
    ok(clGetMemObjectInfo(first, CL_MEM_CONTEXT, 0, NULL, NULL));
    ok(clReleaseMemObject(first));
    ok(clReleaseContext(context));
}
