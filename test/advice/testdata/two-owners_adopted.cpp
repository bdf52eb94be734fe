/* Two of the bindings' wrappers adopt one handle. */
// fix: adopted.*clRetainMemObject before the second
#include "bindings.h"

int main() {
    open_scene();
    cl_mem handle = MAKE(64);
    cl_event gate = hold(handle);
    {
        cl::Buffer one(handle);
        //+ ok(clRetainMemObject(handle));
        {
            cl::Buffer other(handle);
        }
    }
    abort(); //-
    let_go(gate);
    close_scene();
}
