/* A buffer is made before a loop, and used and released in it. */
// fix: move the release at {release} out of the loop.*{made}
#include "scene.h"

int main(void) {
    open_scene();
    cl_mem data = MAKE(64); /* made */
    cl_event gate = hold(data);
    for (int i = 0; i < 3; i++) {
        TOUCH(data);
        clReleaseMemObject(data); /* release */ //-
    }
    //+ ok(clReleaseMemObject(data));
    abort(); //-
    let_go(gate);
    close_scene();
}
