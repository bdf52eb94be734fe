/* The unmap of a mapping to read needs no host memory, whatever mappings the object has had before. */
// status: 0
#include "pending.h"

static void *map(cl_mem memory, cl_map_flags access, size_t offset) {
    void *mapped = clEnqueueMapBuffer(queue, memory, CL_TRUE, access, offset, BYTES, 0, NULL, NULL, NULL);
    need(mapped);
    return mapped;
}

static void unmap(cl_mem memory, void *mapped) { ok(clEnqueueUnmapMemObject(queue, memory, mapped, 0, NULL, NULL)); }

int main(void) {
    set_up();
    char *block = calloc(1, BYTES);
    cl_mem memory = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, BYTES, block, NULL);
    unmap(memory, map(memory, CL_MAP_WRITE, 0));
    unmap(memory, map(memory, CL_MAP_READ, 0));
    ok(clReleaseMemObject(memory));
    free(block);

    block = calloc(2, BYTES);
    memory = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 2 * BYTES, block, NULL);
    void *input = map(memory, CL_MAP_READ, 0);
    unmap(memory, map(memory, CL_MAP_WRITE, BYTES));
    ok(clFinish(queue));
    free(block);
    unmap(memory, input);
    ok(clReleaseMemObject(memory));
    tear_down();
}
