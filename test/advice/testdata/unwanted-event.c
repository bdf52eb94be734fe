/* A helper always asks for an event, and drops it when its caller wants none. */
// fix: wants no event.*{enqueue} in enqueue.*clReleaseEvent there
// never: NULL
#include "scene.h"

static void enqueue(cl_event *out) {
    cl_event event;
    MARK(&event); /* enqueue */
    if (out) *out = event;
    //+ else ok(clReleaseEvent(event));
}

int main(void) {
    open_scene();
    for (int i = 0; i < 5; i++) {
        cl_event done;
        enqueue(&done);
        ok(clReleaseEvent(done));
        enqueue(NULL);
    }
    close_scene();
}
