/* A creation fails unnoticed, and its null handle is used and released. */
// status: 0
// says: null
// says: clCreateBuffer at \S*null_from_a_failed_creation.c:11 .*CL_INVALID_BUFFER_SIZE
// never: never saw created
#include "case.h"

int main(void) {
    cl_context context = new_context();
    cl_command_queue queue = new_queue(context);
    cl_mem empty = clCreateBuffer(context, 0, 0, NULL, NULL);
    clEnqueueWriteBuffer(queue, empty, CL_TRUE, 0, 1, "", 0, NULL, NULL);  // note: invalid-handle
    clReleaseMemObject(empty);                                             // note: invalid-handle
    clReleaseCommandQueue(queue), clReleaseContext(context);
}
