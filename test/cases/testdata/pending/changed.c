/* One source for several writes, with no wait before it is filled again. */
// says: changed-while-pending
#include "pending.h"

int main(void) {
    set_up();
    char *block = calloc(1, BYTES);
    for (int i = 0; i < 3; i++) {
        block[BYTES / 2 + 1] = (char)i;
        ok(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, BYTES, block, 0, NULL, NULL));  // error: changed-while-pending host
    }
    ok(clFinish(queue));
    free(block);

    int step = 0;
    ok(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, sizeof step, &step, 0, NULL, NULL));  // error: changed-while-pending host
    step++;
    ok(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 4, sizeof step, &step, 0, NULL, NULL));

    cl_mem pinned = clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, BYTES, NULL, NULL);
    block = clEnqueueMapBuffer(queue, pinned, CL_TRUE, CL_MAP_WRITE, 0, BYTES, 0, NULL, NULL, NULL);
    for (int i = 0; i < 2; i++) {
        memset(block, i, BYTES);
        ok(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, BYTES, block, 0, NULL, NULL));  // error: changed-while-pending host
    }
    ok(clEnqueueUnmapMemObject(queue, pinned, block, 0, NULL, NULL));
    ok(clReleaseMemObject(pinned));
    tear_down();
}
