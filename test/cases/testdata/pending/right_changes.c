/* Sources that change between two writes, in good order. Each has a block of its own. */
// status: 0
#include "pending.h"

static char blocks[5][BYTES];

static void send(const char *block, cl_event gate) {
    ok(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, BYTES, block, gate != NULL, gate ? &gate : NULL, NULL));
}

int main(void) {
    set_up();
    for (int i = 0; i < 3; i++) {
        memset(blocks[0], i, BYTES);
        send(blocks[0], NULL);
        send(blocks[0], NULL);
        read_now(queue);
    }

    /* The queue itself carries the data round. */
    for (int i = 0; i < 3; i++) {
        send(blocks[1], NULL);
        launch(queue, NULL);
        ok(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, BYTES, blocks[1], 0, NULL, NULL));
        be_lucky(queue);
    }

    cl_event gate = clCreateUserEvent(context, NULL);
    send(blocks[2], gate);
    memset(blocks[2], 1, BYTES);
    ok(clSetUserEventStatus(gate, CL_COMPLETE));
    send(blocks[2], NULL);
    ok(clReleaseEvent(gate));

    /* Only the gaps between the rows change. */
    size_t zero[3] = {0}, extent[3] = {8, 4, 1};
    for (int i = 0; i < 2; i++) {
        blocks[3][8] = (char)i;
        ok(clEnqueueWriteBufferRect(queue, buffer, CL_FALSE, zero, zero, extent, 0, 0, 64, 0, blocks[3], 0, NULL, NULL));
    }

    /* The block fills up, and each write takes what is there. */
    for (size_t bytes = 1; bytes < 200; bytes += 33) {
        blocks[4][bytes - 1] = 1;
        ok(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, bytes, blocks[4], 0, NULL, NULL));
    }
    tear_down();
}
