/* A copy with no retain ends, and its destructor releases through a method. */
// fix: destroyed at {copy}.*clRetainMemObject in the copy constructor
#include "scene.h"

struct Buffer {
    cl_mem handle = MAKE(64);
    Buffer() = default;
    //+ Buffer(const Buffer &other) : handle(other.handle) { ok(clRetainMemObject(handle)); }
    void drop() { ok(clReleaseMemObject(handle)); }
    ~Buffer() { drop(); }
};

static void show(Buffer copy) {}

int main() {
    open_scene();
    Buffer pixels;
    cl_event gate = hold(pixels.handle);
    show(pixels); /* copy */
    TOUCH(pixels.handle);
    abort(); //-
    let_go(gate);
    close_scene();
}
