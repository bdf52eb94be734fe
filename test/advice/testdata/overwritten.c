/* Only the last of a loop's events is waited for and released. */
// fix: {enqueue} overwrites .* release at {release}.*before it is overwritten
// never: NULL
#include "scene.h"

int main(void) {
    open_scene();
    cl_event done = NULL;
    for (int i = 0; i < 5; i++) {
        //+ if (done) ok(clReleaseEvent(done));
        MARK(&done); /* enqueue */
    }
    ok(clWaitForEvents(1, &done));
    ok(clReleaseEvent(done)); /* release */
    close_scene();
}
