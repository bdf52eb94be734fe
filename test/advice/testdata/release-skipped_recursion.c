/* Every other depth of a recursion returns early. */
// fix: reach the clReleaseMemObject at {release} in walk
#include "scene.h"

static void walk(int depth) {
    cl_mem scratch = MAKE(64);
    if (depth) walk(depth - 1);
    if (depth) walk(depth - 1);
    if (depth % 2) return; //-
    ok(clReleaseMemObject(scratch)); /* release */
}

int main(void) {
    open_scene();
    walk(4);
    close_scene();
}
