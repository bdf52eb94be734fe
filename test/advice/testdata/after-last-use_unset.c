/* A user event is neither set nor released. A release alone would strand the command that waits for it. */
// fix: clReleaseEvent after {wait}.* First call clSetUserEventStatus
#include "scene.h"

int main(void) {
    open_scene();
    cl_event gate = clCreateUserEvent(context, NULL);
    ok(clEnqueueMarkerWithWaitList(queue, 1, &gate, NULL)); /* wait */
    //+ ok(clSetUserEventStatus(gate, CL_COMPLETE) | clReleaseEvent(gate));
    return clReleaseCommandQueue(queue) | clReleaseContext(context); //-
    close_scene();
}
