/* A write that waits for a user event has yet to touch its source, which need not even be readable. */
// status: 0
#include "pending.h"

int main(void) {
    set_up();
    char *source = mmap(NULL, BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    cl_mem target = clCreateBuffer(context, 0, BYTES, NULL, NULL);
    cl_event gate = clCreateUserEvent(context, NULL);
    ok(clEnqueueWriteBuffer(queue, target, CL_FALSE, 0, BYTES, source, 1, &gate, NULL));
    need(mprotect(source, BYTES, PROT_READ) == 0);
    ok(clSetUserEventStatus(gate, CL_COMPLETE) | clReleaseEvent(gate));
    ok(clFinish(queue) | clReleaseMemObject(target));
    tear_down();
}
