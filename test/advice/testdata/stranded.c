/* A user event is released with no status while commands wait for it. */
// fix: clSetUserEventStatus before
#include "scene.h"

int main(void) {
    open_scene();
    cl_mem data = MAKE(64);
    cl_event gate = hold(data);
    //+ ok(clSetUserEventStatus(gate, CL_COMPLETE));
    ok(clReleaseEvent(gate) | clReleaseMemObject(data));
    abort(); //-
    close_scene();
}
