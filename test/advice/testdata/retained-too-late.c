/* A retain comes after the last release, and the program dies in it. */
// fix: retain it before .*{release}
#include "scene.h"

int main(void) {
    open_scene();
    cl_mem data = MAKE(64);
    //+ ok(clRetainMemObject(data));
    ok(clReleaseMemObject(data)); /* release */
    memset(data, 0x41, sizeof(void *)); //-
    clRetainMemObject(data); //-
    ok(clReleaseMemObject(data));
    close_scene();
}
