/* Frees the source of a write that cannot have begun, and with an argument does so in a second function too. */
#include "case.h"

static cl_command_queue queue;
static cl_mem buffer;
static cl_event gate;

static char *start_write(void) {
    char *block = calloc(1, 4096);
    ok(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, 4096, block, 1, &gate, NULL));
    return block;
}

static volatile int not_a_tail_call;

__attribute__((noinline)) static void upload_old(void) { free(start_write()), not_a_tail_call = 1; }
__attribute__((noinline)) static void upload_new(void) { free(start_write()), not_a_tail_call = 2; }

int main(int argc, char **argv) {
    (void)argv;
    cl_context context = new_context();
    queue = new_queue(context);
    buffer = new_buffer(context, 4096);
    gate = clCreateUserEvent(context, NULL);
    upload_old();
    if (argc > 1) upload_new();
    ok(clSetUserEventStatus(gate, CL_COMPLETE));
    ok(clFinish(queue));
    ok(clReleaseEvent(gate));
    ok(clReleaseMemObject(buffer));
    ok(clReleaseCommandQueue(queue));
    ok(clReleaseContext(context));
}
