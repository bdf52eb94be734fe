/* A buffer goes to the queue of another context. The program does not notice, and the report still says so. */
// status: 0
// says: CL_INVALID_CONTEXT
// says: queue made at .*context made at \S*two_contexts.c:10
// says: buffer made at .*context made at \S*two_contexts.c:11
#include "case.h"

int main(void) {
    cl_device_id id = device();
    cl_context first = clCreateContext(NULL, 1, &id, NULL, NULL, NULL);
    cl_context second = clCreateContext(NULL, 1, &id, NULL, NULL, NULL);
    cl_command_queue queue = new_queue(first);
    cl_mem data = new_buffer(second, 4);
    clEnqueueWriteBuffer(queue, data, CL_TRUE, 0, 4, "abc", 0, NULL, NULL);  // note: failed-call
    clReleaseMemObject(data), clReleaseCommandQueue(queue), clReleaseContext(first), clReleaseContext(second);
}
