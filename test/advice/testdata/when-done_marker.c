/* clEnqueueMarker fails with no event to write to. */
// fix: release it with clReleaseEvent
// never: NULL
// flags: -DCL_USE_DEPRECATED_OPENCL_1_1_APIS
#include "scene.h"

int main(void) {
    open_scene();
    cl_event mark;
    ok(clEnqueueMarker(queue, &mark));
    //+ ok(clReleaseEvent(mark));
    close_scene();
}
