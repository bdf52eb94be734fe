/* Two lines release through one helper. */
// fix: remove the call at {second} or the one at {first}
#include "scene.h"

static void drop(cl_mem buffer) { clReleaseMemObject(buffer); }

int main(void) {
    open_scene();
    cl_mem data = MAKE(64);
    cl_event gate = hold(data);
    drop(data); /* first */
    drop(data); /* second */ //-
    abort(); //-
    let_go(gate);
    close_scene();
}
