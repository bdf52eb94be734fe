/* A wrapper retains, and has no destructor. */
// fix: wrapper made at {made}.*lacks a clReleaseMemObject
#include "scene.h"

struct Buffer {
    cl_mem handle;
    explicit Buffer(cl_mem shared) : handle(shared) { ok(clRetainMemObject(handle)); }
    //+ ~Buffer() { clReleaseMemObject(handle); }
};

int main() {
    open_scene();
    cl_mem data = MAKE(64);
    {
        Buffer owner(data); /* made */
    }
    ok(clReleaseMemObject(data));
    close_scene();
}
