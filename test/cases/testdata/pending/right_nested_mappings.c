/* The driver frees a mapping that was a write's source. Just below the source lies the mapping of another object. */
// status: 0
#include "pending.h"

int main(void) {
    set_up();
    cl_mem pool = clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, 3 * BYTES, NULL, NULL);
    char *whole = clEnqueueMapBuffer(queue, pool, CL_TRUE, CL_MAP_WRITE, 0, 3 * BYTES, 0, NULL, NULL, NULL);
    cl_mem slice = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, BYTES, whole + BYTES, NULL);
    char *part = clEnqueueMapBuffer(queue, slice, CL_TRUE, CL_MAP_READ, 0, BYTES, 0, NULL, NULL, NULL);

    cl_event gate = clCreateUserEvent(context, NULL);
    ok(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, BYTES, whole + 2 * BYTES, 1, &gate, NULL));
    ok(clEnqueueUnmapMemObject(queue, slice, part, 0, NULL, NULL));
    ok(clEnqueueUnmapMemObject(queue, pool, whole, 0, NULL, NULL));
    ok(clReleaseMemObject(slice));
    ok(clReleaseMemObject(pool));
    ok(clSetUserEventStatus(gate, CL_COMPLETE));
    ok(clReleaseEvent(gate));
    be_lucky(queue);
    tear_down();
}
