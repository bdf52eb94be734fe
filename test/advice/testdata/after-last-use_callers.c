/* Both callers of a factory drop its event, and only one waits for it. */
// fix: after {last} in main.* the 1 that nothing used
// never: NULL
#include "scene.h"

static cl_event mark(void) {
    cl_event event;
    MARK(&event);
    return event;
}

int main(void) {
    open_scene();
    cl_event unused = mark();
    cl_event used = mark();
    ok(clWaitForEvents(1, &used)); /* last */
    //+ ok(clReleaseEvent(used) | clReleaseEvent(unused));
    close_scene();
}
