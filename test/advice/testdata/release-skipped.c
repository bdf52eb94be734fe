/* The clean-up stops one short. */
// fix: others from this line reach the clReleaseMemObject at {release} in drop_all.*an early exit
#include "scene.h"

static cl_mem all[4];

static void drop_all(void) {
    for (int i = 0; i < 3; i++) //-
        //+ for (int i = 0; i < 4; i++)
        ok(clReleaseMemObject(all[i])); /* release */
}

int main(void) {
    open_scene();
    for (int i = 0; i < 4; i++) all[i] = MAKE(64);
    drop_all();
    close_scene();
}
