/* Each event is waited for, and then asked about. */
// fix: release each with clReleaseEvent after {last}
// never: NULL|loop
#include "scene.h"

int main(void) {
    open_scene();
    for (int i = 0; i < 5; i++) {
        cl_event done;
        MARK(&done);
        ok(clWaitForEvents(1, &done));
        ok(clGetEventInfo(done, CL_EVENT_COMMAND_TYPE, 0, NULL, NULL)); /* last */
        //+ ok(clReleaseEvent(done));
    }
    close_scene();
}
