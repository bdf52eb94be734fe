/* The bindings retain for a copy, as they should. The copy is never destroyed. */
// fix: destroy the C\+\+ wrapper that is a copy, made at {copy}
// never: retain
#include "bindings.h"

int main() {
    open_scene();
    {
        cl::Buffer data(cl::Context(context, true), CL_MEM_READ_WRITE, 64);
        auto *kept = new cl::Buffer(data); /* copy */
        //+ delete kept;
    }
    close_scene();
}
