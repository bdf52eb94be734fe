/* A library keeps a buffer until its clean-up, which is never called. */
// fix: for the call at {keep}: call the library's own clean-up
// never: avoid
#include "scene.h"

#include "installed.h"

int main(void) {
    open_scene();
    cl_mem data = MAKE(64);
    gpu_keep(data); /* keep */
    ok(clReleaseMemObject(data));
    //+ gpu_clean_up();
    close_scene();
}
