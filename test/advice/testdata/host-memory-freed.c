/* A buffer is used after the memory under it was freed. */
// fix: keep the memory, which is freed at {free}
#include "scene.h"

int main(void) {
    open_scene();
    char *memory = calloc(4096, 1);
    cl_mem data = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 4096, memory, NULL);
    free(memory); /* free */ //-
    char copy[64];
    ok(clEnqueueReadBuffer(queue, data, CL_TRUE, 0, 64, copy, 0, NULL, NULL));
    //+ free(memory);
    ok(clReleaseMemObject(data));
    close_scene();
}
