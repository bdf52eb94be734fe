/* A right program. Linked with -lmcheck, its blocks have mcheck's words where glibc's sizes would be. */
#include "case.h"

enum { BYTES = 64, BLOCKS = 32 };

int main(void) {
    static char address; /* any serves the mock driver for a queue */
    cl_command_queue queue = (cl_command_queue)&address;
    cl_mem buffer = new_buffer(NULL, BYTES);
    char *blocks[BLOCKS];
    for (int i = 0; i < BLOCKS; i++) blocks[i] = calloc(1, BYTES);
    ok(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, BYTES, blocks[BLOCKS / 2], 0, NULL, NULL));
    for (int i = 0; i < BLOCKS; i++)
        if (i != BLOCKS / 2) free(blocks[i]);
    ok(clFinish(queue));
    free(blocks[BLOCKS / 2]);
    ok(clReleaseMemObject(buffer));
    return 0;
}
