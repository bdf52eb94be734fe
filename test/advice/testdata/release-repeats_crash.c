/* The program dies of the second turn's use, before the release runs again. */
// fix: move the release at {release} out of the loop
#include "scene.h"

int main(void) {
    open_scene();
    cl_mem data = MAKE(64);
    cl_event gate = hold(data);
    for (int i = 0; i < 3; i++) {
        TOUCH(data);
        if (i == 1) abort(); //-
        clReleaseMemObject(data); /* release */ //-
    }
    //+ ok(clReleaseMemObject(data));
    let_go(gate);
    close_scene();
}
