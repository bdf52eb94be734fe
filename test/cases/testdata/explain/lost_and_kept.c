/* A global keeps one buffer, and a loop loses others after filling them. */
// variables: CLTRACE_SCAN=1
// opens: 2 leaks
// says: last used by clEnqueueFillBuffer
// never: gate passed
#include "case.h"

cl_mem kept;

int main(void) {
    cl_context context = new_context();
    cl_command_queue queue = new_queue(context);
    kept = clCreateBuffer(context, CL_MEM_READ_WRITE, 16, NULL, NULL);  // leak: buffer 1  // cause: buffer 1 16
    for (int i = 0; i < 8; i++) {
        cl_mem row = clCreateBuffer(context, 0, 64, NULL, NULL);  // leak: buffer 8  // lost: buffer  // cause: buffer 8
        ok(clEnqueueFillBuffer(queue, row, &i, sizeof i, 0, 64, 0, NULL, NULL));  // last-use: buffer
    }
    ok(clFinish(queue));
    ok(clReleaseCommandQueue(queue));
    ok(clReleaseContext(context));
}
