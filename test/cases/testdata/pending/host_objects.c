/* The memory under CL_MEM_USE_HOST_PTR is the object's for as long as commands use it. */
// says: CL_MEM_COPY_HOST_PTR
#include "pending.h"

static cl_mem over(char *block) { return clCreateBuffer(context, CL_MEM_USE_HOST_PTR, BYTES, block, NULL); }

static int is_freed;

static void CL_CALLBACK destroyed(cl_mem memory, void *block) {
    free(block);
    raise_flag(&is_freed);
}

int main(void) {
    set_up();
    char *block = calloc(1, BYTES);
    cl_mem memory = over(block);
    ok(clSetKernelArg(kernel, 0, sizeof memory, &memory));
    launch(queue, NULL);
    be_lucky(queue);
    ok(clReleaseMemObject(memory));
    free(block);  // error: freed-while-pending buffer

    block = calloc(1, BYTES);
    memory = over(block);
    cl_mem part = clCreateSubBuffer(memory, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){0, 64}, NULL);
    free(block);
    ok(clEnqueueCopyBuffer(queue, part, buffer, 0, 0, 64, 0, NULL, NULL));  // error: use-after-free buffer
    ok(clFinish(queue));
    ok(clReleaseMemObject(part));
    ok(clReleaseMemObject(memory));

    block = calloc(1, BYTES);
    memory = over(block);
    char *moved = realloc(block, 16384 * BYTES); /* so large that it has pages of its own */
    need(moved && moved != block);
    ok(clEnqueueCopyBuffer(queue, memory, buffer, 0, 0, 64, 0, NULL, NULL));  // error: use-after-free buffer
    ok(clFinish(queue));
    ok(clReleaseMemObject(memory));
    free(moved);

    /* A realloc that fails, or leaves the block in place, leaves an idle object its memory until it is freed. */
    block = calloc(2, BYTES);
    memory = over(block);
    char *volatile old = block;
    need(!realloc(old, (size_t)1 << 62) && (block = realloc(old, BYTES)) == old);
    ok(clEnqueueCopyBuffer(queue, memory, buffer, 0, 0, BYTES, 0, NULL, NULL));
    be_lucky(queue);
    free(block);  // error: freed-while-pending buffer
    ok(clReleaseMemObject(memory));

    /* The unmap of a mapping to read has nothing to do with the memory. */
    block = calloc(1, BYTES);
    memory = over(block);
    void *mapped = clEnqueueMapBuffer(queue, memory, CL_TRUE, CL_MAP_READ, 0, BYTES, 0, NULL, NULL, NULL);
    ok(clEnqueueUnmapMemObject(queue, memory, mapped, 0, NULL, NULL));
    free(block);
    ok(clReleaseMemObject(memory));

    block = calloc(1, BYTES);
    memory = over(block);
    mapped = clEnqueueMapBuffer(queue, memory, CL_TRUE, CL_MAP_WRITE, 0, BYTES, 0, NULL, NULL, NULL);
    ok(clEnqueueUnmapMemObject(queue, memory, mapped, 0, NULL, NULL));
    be_lucky(queue);
    free(block);  // error: freed-while-pending buffer
    ok(clReleaseMemObject(memory));

    block = calloc(1, BYTES);
    memory = over(block);
    ok(clSetMemObjectDestructorCallback(memory, destroyed, block));
    ok(clEnqueueCopyBuffer(queue, memory, buffer, 0, 0, BYTES, 0, NULL, NULL));
    ok(clReleaseMemObject(memory));
    be_lucky(queue);
    await_flag(&is_freed);
    tear_down();
}
