/* The loop releases through a helper, which is in no loop itself. */
// fix: \(from {release}\) out of the loop.*only once.*\(from {made}\)
#include "scene.h"

static void drop(cl_mem buffer) { clReleaseMemObject(buffer); }

int main(void) {
    open_scene();
    cl_mem data = new_buffer(context, 64); /* made */
    cl_event gate = hold(data);
    for (int i = 0; i < 3; i++) {
        TOUCH(data);
        drop(data); /* release */ //-
    }
    //+ drop(data);
    abort(); //-
    let_go(gate);
    close_scene();
}
