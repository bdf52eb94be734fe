/* A buffer over an SVM block has the block for its host memory. */
#include "pending.h"

static cl_mem over(char *block) { return clCreateBuffer(context, CL_MEM_USE_HOST_PTR, BYTES, block, NULL); }

static void copy_and_release(cl_mem memory, cl_event gate) {
    ok(clEnqueueCopyBuffer(queue, memory, buffer, 0, 0, BYTES, gate != NULL, gate ? &gate : NULL, NULL));
    ok(clReleaseMemObject(memory));
}

int main(void) {
    set_up();
    char *block = clSVMAlloc(context, 0, BYTES, 0);
    copy_and_release(over(block), NULL);
    be_lucky(queue);
    clSVMFree(context, block);  // error: freed-while-pending buffer

    block = clSVMAlloc(context, 0, BYTES, 0);
    copy_and_release(over(block), NULL);
    read_now(queue);
    clSVMFree(context, block);

    /* The driver frees this one in its turn, on a thread of its own. */
    cl_event gate = clCreateUserEvent(context, NULL);
    block = clSVMAlloc(context, 0, BYTES, 0);
    copy_and_release(over(block), gate);
    ok(clEnqueueSVMFree(queue, 1, (void **)&block, NULL, NULL, 0, NULL, NULL));
    ok(clSetUserEventStatus(gate, CL_COMPLETE));
    ok(clReleaseEvent(gate));
    be_lucky(queue);
    tear_down();
}
