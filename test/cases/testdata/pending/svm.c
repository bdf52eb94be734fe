/* clSVMFree waits for nothing. An enqueued free takes its turn. */
// says: clEnqueueSVMFree
#include "pending.h"

int main(void) {
    set_up();
    char *block = clSVMAlloc(context, 0, BYTES, 0);
    ok(clSetKernelArgSVMPointer(kernel, 0, block + 128));
    launch(queue, NULL);
    be_lucky(queue);
    clSVMFree(context, block);  // error: freed-while-pending svm

    block = clSVMAlloc(context, 0, BYTES, 0);
    ok(clEnqueueSVMMemFill(queue, block, "", 1, BYTES, 0, NULL, NULL));
    be_lucky(queue);
    clSVMFree(context, block);  // error: freed-while-pending svm

    char *host = calloc(1, BYTES);
    block = clSVMAlloc(context, 0, BYTES, 0);
    ok(clEnqueueSVMMemcpy(queue, CL_FALSE, block, host, BYTES, 0, NULL, NULL));
    ok(clEnqueueSVMFree(queue, 1, (void **)&block, NULL, NULL, 0, NULL, NULL));
    be_lucky(queue);
    free(host);  // error: freed-while-pending host

    /* The kernel has another block by the time of the launch. */
    char *idle = clSVMAlloc(context, 0, BYTES, 0);
    block = clSVMAlloc(context, 0, BYTES, 0);
    ok(clSetKernelArgSVMPointer(kernel, 0, idle));
    ok(clSetKernelArgSVMPointer(kernel, 0, block));
    launch(queue, NULL);
    clSVMFree(context, idle);
    read_now(queue);
    clSVMFree(context, block);
    tear_down();
}
