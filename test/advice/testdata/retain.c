/* A retain has no release. */
// fix: match the clRetainMemObject at {retain} with a clReleaseMemObject, or drop it
#include "scene.h"

static void remember(cl_mem data) {
    ok(clRetainMemObject(data)); /* retain */ //-
    fill(data);
}

int main(void) {
    open_scene();
    cl_mem data = MAKE(64);
    remember(data);
    ok(clReleaseMemObject(data));
    close_scene();
}
