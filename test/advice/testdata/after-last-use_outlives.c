/* A function uses a buffer and returns it. */
// fix: it outlives load: release it with clReleaseMemObject after {last} in main
#include "scene.h"

static cl_mem load(void) {
    cl_mem data = MAKE(64);
    fill(data);
    return data;
}

int main(void) {
    open_scene();
    cl_mem data = load();
    fill(data); /* last */
    //+ ok(clReleaseMemObject(data));
    close_scene();
}
