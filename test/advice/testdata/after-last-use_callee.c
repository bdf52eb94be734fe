/* The last use is in a helper, which a loop calls. */
// fix: after {last} \(after the loop, if one repeats that line
#include "scene.h"

int main(void) {
    open_scene();
    cl_mem data = MAKE(64);
    for (int i = 0; i < 3; i++) fill(data); /* last */
    //+ ok(clReleaseMemObject(data));
    close_scene();
}
