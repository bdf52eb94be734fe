/* Results are kept until the end. */
// fix: call clReleaseMemObject on each when its work is done
#include "scene.h"

int main(void) {
    open_scene();
    cl_mem results[500];
    for (int i = 0; i < 500; i++) {
        fill(results[i] = MAKE(4096));
        //+ ok(clReleaseMemObject(results[i]));
    }
    for (int i = 0; i < 500; i++) ok(clReleaseMemObject(results[i])); //-
    close_scene();
}
