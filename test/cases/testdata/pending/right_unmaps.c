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

    /* The input is unmapped first, and only the output's queue is waited for. They are one object, then two. */
    cl_command_queue other = new_queue(context);
    for (int are_apart = 0; are_apart < 2; are_apart++) {
        block = calloc(2, BYTES);
        memory = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 2 * BYTES, block, NULL);
        cl_mem part = clCreateSubBuffer(memory, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){0, BYTES}, NULL);
        input = map(are_apart ? part : memory, CL_MAP_READ, 0);
        void *output = map(memory, CL_MAP_WRITE, BYTES);
        unmap(are_apart ? part : memory, input);
        ok(clEnqueueUnmapMemObject(other, memory, output, 0, NULL, NULL));
        ok(clFinish(other));
        ok(clReleaseMemObject(part));
        ok(clReleaseMemObject(memory));
        free(block);
    }
    ok(clReleaseCommandQueue(other));
    tear_down();
}
