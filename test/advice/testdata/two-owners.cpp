/* A wrapper is copied with no retain. */
// fix: clRetainMemObject in the copy constructor
// never: remove
#include "scene.h"

static cl_event gate;

struct Buffer {
    cl_mem handle;
    explicit Buffer(cl_mem made) : handle(made) {}
    //+ Buffer(const Buffer &other) : handle(other.handle) { ok(clRetainMemObject(handle)); }
    ~Buffer() { clReleaseMemObject(handle); }
};

static void show(Buffer copy) { TOUCH(copy.handle); }

int main() {
    open_scene();
    {
        Buffer pixels(MAKE(64));
        gate = hold(pixels.handle);
        show(pixels);
        show(pixels);
    }
    abort(); //-
    let_go(gate);
    close_scene();
}
