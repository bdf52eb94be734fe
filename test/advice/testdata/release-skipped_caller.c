/* A function returns early for one of its callers. */
// fix: reach the clReleaseMemObject at {release} in work
#include "scene.h"

static void work(int is_empty) {
    cl_mem scratch = MAKE(64);
    if (is_empty) return; //-
    //+ if (!is_empty)
    fill(scratch);
    ok(clReleaseMemObject(scratch)); /* release */
}

int main(void) {
    open_scene();
    work(0);
    work(1);
    close_scene();
}
