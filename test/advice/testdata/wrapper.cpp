/* Most wrappers are never deleted. The bindings' temporary still has the last handle, which is no overwrite. */
// fix: a `new` with no `delete`
// never: overwrit
#include "bindings.h"

int main() {
    open_scene();
    {
        cl::CommandQueue wrapped(queue, true);
        for (int i = 0; i < 10; i++) {
            auto *mark = new cl::Event;
            ok(wrapped.enqueueMarkerWithWaitList(nullptr, mark));
            if (i == 0) //-
                delete mark;
        }
    }
    close_scene();
}
