/* The advice names the last write from the block. To make the first one blocking would not do. */
// says: no wait for clEnqueueWriteBuffer at \S*slices.c:10
#include "pending.h"

int main(void) {
    set_up();
    char *block = calloc(3, BYTES);
    ok(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, BYTES, block, 0, NULL, NULL));
    ok(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, BYTES, block + 2 * BYTES, 0, NULL, NULL));
    ok(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, BYTES, block + BYTES, 0, NULL, NULL));
    be_lucky(queue);
    free(block);  // error: freed-while-pending host
    tear_down();
}
