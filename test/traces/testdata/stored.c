/* The program of the stored traces, baseline and suppressions. It has findings of several sorts. Don't change them:
 * what older releases stored must go on matching. Given an argument, it ends by SIGKILL. */
#include "case.h"

static __attribute__((noinline)) void leak_views(cl_context context) {
    cl_mem whole = new_buffer(context, 4096);
    for (int i = 0; i < 3; i++) need(clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){0, 128}, NULL));
    ok(clReleaseMemObject(whole));
}

static __attribute__((noinline)) void leak_by_retain(cl_context context) {
    cl_mem buffer = new_buffer(context, 1000);
    ok(clRetainMemObject(buffer));
    ok(clReleaseMemObject(buffer));
}

static __attribute__((noinline)) void strand_event(cl_context context) {
    cl_command_queue queue = new_queue(context);
    cl_event gate = clCreateUserEvent(context, NULL);
    ok(clEnqueueMarkerWithWaitList(queue, 1, &gate, NULL));
    ok(clReleaseEvent(gate));
    ok(clReleaseCommandQueue(queue));
}

int main(int argc, char **argv) {
    (void)argv;
    cl_context context = new_context();
    leak_views(context);
    churn(context, 2000);
    leak_by_retain(context);
    strand_event(context);
    ok(clReleaseContext(context));
    if (argc > 1) raise(SIGKILL);
}
