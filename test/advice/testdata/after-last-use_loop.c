/* Two lines take turns to use one buffer, in a loop that the compiler unrolls. */
// fix: after the loop that repeats {last}
// flags: -O3
#include "scene.h"

int main(void) {
    open_scene();
    cl_mem data = MAKE(64);
    for (int i = 0; i < 2; i++) {
        TOUCH(data);
        TOUCH(data); /* last */
    }
    //+ ok(clReleaseMemObject(data));
    close_scene();
}
