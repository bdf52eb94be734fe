/* A list gains a buffer per request, and is emptied only at the end. */
#include "case.h"

enum { REQUESTS = 500 };

int main(void) {
    static cl_mem results[REQUESTS];
    cl_context context = new_context();
    for (int i = 0; i < REQUESTS; i++) {
        churn(context, 3);
        results[i] = clCreateBuffer(context, CL_MEM_READ_WRITE, 4096, NULL, NULL);
    }
    for (int i = 0; i < REQUESTS; i++) clReleaseMemObject(results[i]);
    clReleaseContext(context);
}
