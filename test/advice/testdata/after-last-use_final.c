/* A loop's enqueues share one variable, and only the last event is waited for, after the loop. */
// fix: after {wait}\. Release too the 4 that nothing used, before {enqueue} overwrites
#include "scene.h"

int main(void) {
    open_scene();
    cl_event done = NULL;
    for (int i = 0; i < 5; i++) {
        //+ if (done) ok(clReleaseEvent(done));
        MARK(&done); /* enqueue */
    }
    ok(clWaitForEvents(1, &done)); /* wait */
    //+ ok(clReleaseEvent(done));
    close_scene();
}
