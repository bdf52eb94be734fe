/* The program releases a handle that a wrapper owns. */
// fix: remove the release at {release}: the handle's owner
#include "bindings.h"

int main() {
    open_scene();
    cl_event gate;
    {
        cl::Buffer data(MAKE(64));
        gate = hold(data());
        clReleaseMemObject(data()); /* release */ //-
    }
    abort(); //-
    let_go(gate);
    close_scene();
}
