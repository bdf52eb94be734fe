/* A loop uses each of two buffers once. A release after that line would run twice. */
// fix: release it with clReleaseMemObject after the loop that repeats {last}
#include "scene.h"

int main(void) {
    open_scene();
    cl_mem kept = MAKE(64);
    cl_mem lost = MAKE(64);
    for (int i = 0; i < 2; i++) {
        ok(clEnqueueFillBuffer(queue, i ? lost : kept, "x", 1, 0, 64, 0, NULL, NULL)); /* last */
    }
    //+ ok(clReleaseMemObject(lost));
    ok(clReleaseMemObject(kept));
    close_scene();
}
