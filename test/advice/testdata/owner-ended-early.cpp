/* A wrapper ends before its handle is used. */
// fix: keep the wrapper that owns it until this call
#include "bindings.h"

int main() {
    open_scene();
    cl_mem handle = MAKE(64);
    cl_event gate = hold(handle);
    {
        cl::Buffer owner(handle);
        //+ TOUCH(handle);
    }
    TOUCH(handle); //-
    let_go(gate);
    close_scene();
}
