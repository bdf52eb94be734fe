/* A worker and its parent are cut off, one of them with commands piled up. */
#include "case.h"

static cl_context start(void) {
    cl_device_id id = device();
    return clCreateContext(NULL, 1, &id, NULL, NULL, NULL);
}

int main(void) {
    pid_t worker = fork();
    if (worker) waitpid(worker, NULL, 0);
    cl_context context = start();
    if (!worker) _exit(0);
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device(), NULL, NULL);
    for (int i = 0; i < 2500; i++) clEnqueueMarkerWithWaitList(queue, 0, NULL, NULL);
    raise(SIGKILL);
}
