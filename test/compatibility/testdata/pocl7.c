/* pocl7 busy | rectangle: programs for PoCL 7. */
#include "case.h"

#include <semaphore.h>

static cl_context context;
static cl_command_queue queue;
static sem_t has_begun, may_end;

static void hold_thread(cl_event event, cl_int status, void *unused) {
    (void)event, (void)status, (void)unused;
    sem_post(&has_begun);
    while (sem_wait(&may_end)) continue;
    sem_post(&has_begun);
}

static cl_uint references(void) {
    cl_uint count;
    ok(clGetContextInfo(context, CL_CONTEXT_REFERENCE_COUNT, sizeof count, &count, NULL));
    return count;
}

/* Prints how many released buffers still hold the context, while the driver's one callback thread is busy. */
static void release_while_busy(void) {
    need(sem_init(&has_begun, 0, 0) == 0 && sem_init(&may_end, 0, 0) == 0);
    cl_event gate = clCreateUserEvent(context, NULL), marker;
    ok(clEnqueueMarkerWithWaitList(queue, 1, &gate, &marker));
    ok(clSetEventCallback(marker, CL_COMPLETE, hold_thread, NULL));
    ok(clSetUserEventStatus(gate, CL_COMPLETE));
    while (sem_wait(&has_begun)) continue;
    cl_uint before = references();
    for (int i = 0; i < 20; i++) ok(clReleaseMemObject(new_buffer(context, 32 << 20)));
    printf("%d\n", (int)(references() - before));
    sem_post(&may_end);
    while (sem_wait(&has_begun)) continue;
    ok(clReleaseEvent(marker));
    ok(clReleaseEvent(gate));
}

static void copy_rectangle(void) {
    cl_int (*copy)(cl_command_queue, cl_bool, void *, const void *, const size_t *, const size_t *, const size_t *, size_t, size_t, size_t,
                   size_t, cl_uint, const cl_event *, cl_event *) =
        clGetExtensionFunctionAddressForPlatform(platform(), "clEnqueueSVMMemcpyRectPOCL");
    char *from = clSVMAlloc(context, CL_MEM_READ_WRITE, 64, 0), *to = clSVMAlloc(context, CL_MEM_READ_WRITE, 64, 0);
    const size_t origin[3] = {0}, region[3] = {8, 2, 1};
    cl_event gate = clCreateUserEvent(context, NULL), leaked, released;
    ok(clEnqueueMarkerWithWaitList(queue, 1, &gate, &released));
    ok(clReleaseEvent(released));
    ok(copy(queue, CL_FALSE, to, from, origin, origin, region, 8, 16, 8, 16, 0, NULL, &leaked));
    ok(clGetEventInfo(released, CL_EVENT_COMMAND_TYPE, 0, NULL, NULL));
    ok(clSetUserEventStatus(gate, CL_COMPLETE));
    ok(clFinish(queue));
    ok(clReleaseEvent(gate));
    clSVMFree(context, from);
    clSVMFree(context, to);
}

int main(int argc, char **argv) {
    need(argc > 1);
    context = new_context();
    queue = new_queue(context);
    if (strcmp(argv[1], "busy") == 0) release_while_busy();
    else copy_rectangle();
    ok(clReleaseCommandQueue(queue));
    ok(clReleaseContext(context));
}
