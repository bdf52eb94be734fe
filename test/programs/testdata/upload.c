/* The native methods of Upload.java. They need nothing of JNI but its names. */
#include "case.h"

static cl_command_queue queue;
static cl_event gate;

void *Java_Upload_write(void) {
    cl_context context = new_context();
    cl_mem buffer = new_buffer(context, 4096);
    void *block = calloc(1, 4096);
    queue = new_queue(context);
    gate = clCreateUserEvent(context, NULL);
    ok(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, 4096, block, 1, &gate, NULL));
    ok(clReleaseMemObject(buffer));
    ok(clReleaseContext(context));
    return block;
}

void Java_Upload_free(void *env, void *class, void *block) {
    (void)env, (void)class;
    free(block);
    ok(clSetUserEventStatus(gate, CL_COMPLETE));
    ok(clFinish(queue));
    ok(clReleaseEvent(gate));
    ok(clReleaseCommandQueue(queue));
}
