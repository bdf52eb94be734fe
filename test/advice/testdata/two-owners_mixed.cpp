/* A wrapper of the reader's adopts the handle of another type's. Nothing is copied. */
// fix: adopted.*clRetainMemObject before the second
// never: copy constructor
#include "bindings.h"

struct Guard {
    cl_mem handle;
    ~Guard() { clReleaseMemObject(handle); }
};

int main() {
    open_scene();
    cl_event gate;
    {
        cl::Buffer data(MAKE(64));
        gate = hold(data());
        //+ ok(clRetainMemObject(data()));
        Guard guard{data()};
    }
    abort(); //-
    let_go(gate);
    close_scene();
}
