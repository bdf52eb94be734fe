/* The native half of gpu.Device. It needs none of the arguments that JNI passes. */
#include "scene.h"

static cl_mem input, output;

void Java_gpu_Device_open(void) {
    open_scene();
    input = MAKE(64);
    output = MAKE(64);
}

void Java_gpu_Device_dispose(void) {
    ok(clReleaseMemObject(input) | clReleaseMemObject(output));
    close_scene();
}
