/* The source of a write is freed before the program has waited. */
// fix: call clFinish .*{write}.* before this free
#include "scene.h"

int main(void) {
    open_scene();
    cl_mem data = MAKE(64);
    char *source = calloc(64, 1);
    ok(clEnqueueWriteBuffer(queue, data, CL_FALSE, 0, 64, source, 0, NULL, NULL)); /* write */
    //+ ok(clFinish(queue));
    free(source);
    ok(clReleaseMemObject(data));
    close_scene();
}
