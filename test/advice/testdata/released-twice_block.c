/* No query gives a block's address, so that is not the reason for its second free. */
// fix: remove this release or the one at {first}
// never: borrowed
#include "scene.h"

int main(void) {
    open_scene();
    void *block = clSVMAlloc(context, CL_MEM_READ_WRITE, 64, 0);
    clSVMFree(context, block); /* first */
    clSVMFree(context, block); //-
    abort(); //-
    close_scene();
}
