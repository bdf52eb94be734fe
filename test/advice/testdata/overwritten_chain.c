/* Each enqueue waits for the event that it writes over. */
// fix: {enqueue} overwrites .*from a copy of its handle, after that enqueue
// entries: 2
#include "scene.h"

int main(void) {
    open_scene();
    cl_event done;
    MARK(&done);
    for (int i = 0; i < 5; i++) {
        cl_event earlier = done;
        ok(clEnqueueMarkerWithWaitList(queue, 1, &earlier, &done)); /* enqueue */
        //+ ok(clReleaseEvent(earlier));
    }
    ok(clWaitForEvents(1, &done));
    ok(clReleaseEvent(done));
    close_scene();
}
