/* A helper uses a buffer and then releases it, and is called twice. Within the helper the order is right already. */
// fix: the call at {first} makes the last release, at {release}: put that off until after the call at {second}
#include "scene.h"

static void show(cl_mem buffer) {
    static int shown;
    TOUCH(buffer);
    if (!shown++) ok(clReleaseMemObject(buffer)); /* release */ //-
}

int main(void) {
    open_scene();
    cl_mem data = MAKE(64);
    cl_event gate = hold(data);
    show(data); /* first */
    show(data); /* second */
    //+ ok(clReleaseMemObject(data));
    let_go(gate);
    close_scene();
}
