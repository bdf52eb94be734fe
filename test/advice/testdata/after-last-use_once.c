/* One call is given the buffer twice, which is no loop. */
// fix: release it with clReleaseMemObject after {last}
// never: loop
#include "scene.h"

int main(void) {
    open_scene();
    cl_mem data = MAKE(64);
    ok(clEnqueueCopyBuffer(queue, data, data, 0, 32, 32, 0, NULL, NULL)); /* last */
    //+ ok(clReleaseMemObject(data));
    close_scene();
}
