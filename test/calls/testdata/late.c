/* The buffer's release comes after the loader's own exit handler. The context has none. */
#include "case.h"

static cl_mem buffer;

static void clean_up(void) { need(clReleaseMemObject(buffer) == CL_INVALID_OPERATION); }

int main(void) {
    atexit(clean_up);
    cl_context context = new_context();
    churn(context, 3); /* after which releases skip the loader */
    buffer = new_buffer(context, 8);
}
