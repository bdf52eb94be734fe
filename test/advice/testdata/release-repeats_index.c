/* The clean-up has the wrong index. To move its release out of the loop would leak the rest. */
// fix: {made} makes several.*give this call that turn's handle
// never: only once
#include "scene.h"

int main(void) {
    open_scene();
    cl_mem all[3];
    for (int i = 0; i < 3; i++) all[i] = MAKE(64); /* made */
    cl_event gate = hold(all[0]);
    for (int i = 0; i < 3; i++) clReleaseMemObject(all[0]); //-
    //+ for (int i = 0; i < 3; i++) ok(clReleaseMemObject(all[i]));
    abort(); //-
    let_go(gate);
    close_scene();
}
