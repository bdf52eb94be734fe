/* Two smart pointers adopt one handle. Their copy constructor is not the reader's, and never ran. */
// fix: adopted.*share the first wrapper
// never: copy constructor
#include "scene.h"

#include <memory>

int main() {
    open_scene();
    cl_event gate;
    {
        std::shared_ptr<_cl_mem> one(MAKE(64), clReleaseMemObject);
        gate = hold(one.get());
        {
            std::shared_ptr<_cl_mem> other(one.get(), clReleaseMemObject); //-
            //+ auto other = one;
        }
    }
    abort(); //-
    let_go(gate);
    close_scene();
}
