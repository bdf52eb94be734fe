/* A destructor callback proves the end of the commands that used its object, and of all that they waited for. */
#include "pending.h"

static int is_destroyed;

static void CL_CALLBACK destroyed(cl_mem memory, void *unused) { raise_flag(&is_destroyed); }

static void await_end(cl_mem memory, cl_command_queue in) {
    ok(clSetMemObjectDestructorCallback(memory, destroyed, NULL));
    be_lucky(in);
    ok(clReleaseMemObject(memory));
    await_flag(&is_destroyed);
    is_destroyed = 0;
}

static void through_new_buffer(cl_command_queue in) {
    cl_mem copy = new_buffer(context, BYTES);
    ok(clEnqueueCopyBuffer(in, buffer, copy, 0, 0, BYTES, 0, NULL, NULL));
    await_end(copy, in);
}

int main(void) {
    set_up();
    char *block = written(queue, NULL);
    through_new_buffer(queue);
    free(block);

    cl_command_queue unordered = new_unordered_queue();
    block = written(unordered, NULL);
    ok(clEnqueueBarrierWithWaitList(unordered, 0, NULL, NULL));
    through_new_buffer(unordered);
    free(block);

    /* This unmap needs no memory, but it does use the object. */
    static char under[BYTES];
    cl_mem memory = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, BYTES, under, NULL);
    void *mapped = clEnqueueMapBuffer(queue, memory, CL_TRUE, CL_MAP_READ, 0, BYTES, 0, NULL, NULL, NULL);
    block = written(queue, NULL);
    ok(clEnqueueUnmapMemObject(queue, memory, mapped, 0, NULL, NULL));
    await_end(memory, queue);
    free(block);

    block = written(queue, NULL);
    await_end(new_buffer(context, BYTES), queue);
    free(block);  // error: freed-while-pending host

    block = written(unordered, NULL);
    through_new_buffer(unordered);
    free(block);  // error: freed-while-pending host
    ok(clFinish(unordered));
    ok(clReleaseCommandQueue(unordered));
    tear_down();
}
