/* A buffer is released while it is mapped. */
// fix: unmap it with clEnqueueUnmapMemObject .* before .* {release}
#include "scene.h"

int main(void) {
    open_scene();
    cl_mem data = MAKE(64);
    char *bytes = clEnqueueMapBuffer(queue, data, CL_TRUE, CL_MAP_WRITE, 0, 64, 0, NULL, NULL, NULL);
    bytes[0] = 1;
    //+ ok(clEnqueueUnmapMemObject(queue, data, bytes, 0, NULL, NULL));
    ok(clReleaseMemObject(data)); /* release */
    close_scene();
}
