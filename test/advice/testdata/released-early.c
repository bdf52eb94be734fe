/* A buffer is released before a loop that uses it. */
// fix: move the last release, at {release}, after this call and any loop
#include "scene.h"

int main(void) {
    open_scene();
    cl_mem data = MAKE(64);
    cl_event gate = hold(data);
    ok(clReleaseMemObject(data)); /* release */ //-
    for (int i = 0; i < 3; i++) TOUCH(data);
    //+ ok(clReleaseMemObject(data));
    let_go(gate);
    close_scene();
}
