/* The host reads a block after the last call that uses it. */
// fix: wait for its commands, and free it with clSVMFree when the host has finished
// never: after
#include "scene.h"

int main(void) {
    open_scene();
    char *block = clSVMAlloc(context, CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER, 64, 0);
    ok(clEnqueueSVMMemFill(queue, block, "x", 1, 64, 0, NULL, NULL));
    ok(clFinish(queue));
    need(block[63] == 'x');
    //+ clSVMFree(context, block);
    close_scene();
}
