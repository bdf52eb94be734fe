/* The program calls the method through which the destructor releases. */
// fix: remove the release at {early}: the handle's owner
#include "scene.h"

struct Buffer {
    cl_mem handle = MAKE(64);
    void drop() { clReleaseMemObject(handle); }
    ~Buffer() {
        drop();
    }
};

int main() {
    open_scene();
    cl_event gate;
    {
        Buffer pixels;
        gate = hold(pixels.handle);
        pixels.drop(); /* early */ //-
    }
    abort(); //-
    let_go(gate);
    close_scene();
}
