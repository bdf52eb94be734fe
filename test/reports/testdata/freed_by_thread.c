/* Frees the source of a pending write on a thread that runs none of the program's code. */
#include "case.h"

#include <pthread.h>

int main(void) {
    cl_context context = new_context();
    cl_command_queue queue = new_queue(context);
    cl_mem buffer = new_buffer(context, 64);
    void *source = calloc(1, 64);
    ok(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, 64, source, 0, NULL, NULL)); /* write */
    pthread_t thread;
    need(!pthread_create(&thread, NULL, (void *(*)(void *))(void (*)(void))free, source));
    need(!pthread_join(thread, NULL));
    ok(clFinish(queue));
    ok(clReleaseMemObject(buffer));
    ok(clReleaseCommandQueue(queue));
    ok(clReleaseContext(context));
}
