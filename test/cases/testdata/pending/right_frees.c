/* Frees beside a pending command that take nothing from it. */
// status: 0
#include "pending.h"

int main(void) {
    set_up();
    char *blocks[3];
    for (int i = 0; i < 3; i++) blocks[i] = calloc(1, 24);
    ok(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, 24, blocks[1], 0, NULL, NULL));
    free(blocks[0]);
    free(blocks[2]);
    free(NULL);

    pid_t child = fork();
    if (!child) {
        free(blocks[1]);
        _exit(0);
    }
    need(waitpid(child, NULL, 0) == child);

    /* The driver has copied these, or refused them. */
    char *block = calloc(1, BYTES);
    need(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, SIZE_MAX / 2, block, 0, NULL, NULL) != CL_SUCCESS);
    cl_mem copy = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, BYTES, block, NULL);
    ok(clEnqueueFillBuffer(queue, copy, block, 4, 0, BYTES, 0, NULL, NULL));
    free(block);
    ok(clReleaseMemObject(copy));

    /* A mapping is freed by the driver, on a thread of its own. */
    cl_mem pinned = clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, 2 * BYTES, NULL, NULL);
    block = clEnqueueMapBuffer(queue, pinned, CL_TRUE, CL_MAP_WRITE, 0, 2 * BYTES, 0, NULL, NULL, NULL);
    free(blocks[1]);
    cl_event gate = clCreateUserEvent(context, NULL);
    ok(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, BYTES, block + BYTES, 1, &gate, NULL));
    ok(clEnqueueUnmapMemObject(queue, pinned, block, 0, NULL, NULL));
    ok(clReleaseMemObject(pinned));
    ok(clSetUserEventStatus(gate, CL_COMPLETE));
    ok(clReleaseEvent(gate));
    be_lucky(queue);
    tear_down();
}
