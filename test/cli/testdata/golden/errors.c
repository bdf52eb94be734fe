/* A borrowed handle is released, and a command is left waiting for ever. */
#include "case.h"

int main(void) {
    cl_context context = new_context(), borrowed;
    cl_command_queue queue = new_queue(context);
    cl_event gate = clCreateUserEvent(context, NULL);
    clEnqueueMarkerWithWaitList(queue, 1, &gate, NULL);
    clReleaseEvent(gate);
    clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof borrowed, &borrowed, NULL);
    clReleaseContext(borrowed);
    clReleaseContext(context);
    clReleaseCommandQueue(queue);
}
