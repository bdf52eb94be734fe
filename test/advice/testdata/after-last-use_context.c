/* The call that makes a queue both uses the context and adds to it, which is no loop. */
// fix: release it with clReleaseContext after {last}
// never: loop
#include "case.h"

int main(void) {
    cl_device_id id = device();
    cl_context context = clCreateContext(NULL, 1, &id, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, id, NULL, NULL); /* last */
    //+ ok(clReleaseContext(context));
    ok(clFinish(queue) | clReleaseCommandQueue(queue));
}
