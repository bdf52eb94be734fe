/* An enqueue asks for an event that nothing needs. */
// fix: pass NULL for it
#include "scene.h"

int main(void) {
    open_scene();
    for (int i = 0; i < 5; i++) {
        cl_event done; //-
        MARK(&done); //-
        //+ MARK(NULL);
    }
    close_scene();
}
