/* Each turn waits for the event of the turn before. */
// fix: after {last}.*later turn.* the 1 that nothing used
// never: NULL
#include "scene.h"

int main(void) {
    open_scene();
    cl_event done = NULL;
    for (int i = 0; i < 5; i++) {
        if (done) ok(clWaitForEvents(1, &done)); /* last */
        //+ if (done) ok(clReleaseEvent(done));
        MARK(&done);
    }
    //+ ok(clReleaseEvent(done));
    close_scene();
}
