/* A second wrapper adopts a handle for a moment. To keep it longer would only turn this into a double release. */
// fix: only to borrow the handle, call clRetainMemObject before
#include "bindings.h"

int main() {
    open_scene();
    cl::Buffer data(MAKE(64));
    cl_event gate = hold(data());
    //+ ok(clRetainMemObject(data()));
    { cl::Buffer view(data()); }
    TOUCH(data());
    abort(); //-
    let_go(gate);
    close_scene();
}
