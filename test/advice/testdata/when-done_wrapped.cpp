/* The function's other buffer is given to a wrapper, whose destructor is no place for this one. */
// fix: when its work is done
// never: ~
#include "scene.h"

struct Owner {
    cl_mem handle;
    ~Owner() { ok(clReleaseMemObject(handle)); }
};

int main() {
    open_scene();
    {
        Owner owner{MAKE(64)};
        cl_mem bare = MAKE(64);
        //+ ok(clReleaseMemObject(bare));
    }
    close_scene();
}
