/* The clean-up forgets one of the globals. */
// fix: clReleaseMemObject beside the release at {release} in clean_up
#include "scene.h"

static cl_mem input, output;

static void set_up(void) {
    input = MAKE(64);
    output = MAKE(64);
}

static void clean_up(void) {
    ok(clReleaseMemObject(input)); /* release */
    //+ ok(clReleaseMemObject(output));
}

int main(void) {
    open_scene();
    set_up();
    for (int i = 0; i < 3; i++) fill(input), fill(output);
    clean_up();
    close_scene();
}
