/* The program releases a wrapper's handle and goes on using it. A later release would still be one too many. */
// fix: ^remove the release at {release} if the wrapper made at {made}
#include "bindings.h"

int main() {
    open_scene();
    cl::Buffer data(cl::Context(context, true), 0, 64); /* made */
    cl_event gate = hold(data());
    clReleaseMemObject(data()); /* release */ //-
    TOUCH(data());
    abort(); //-
    let_go(gate);
    close_scene();
}
