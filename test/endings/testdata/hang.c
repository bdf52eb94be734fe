/* hang WAY: waits for good, in one of several ways. */
#include "case.h"

static cl_command_queue queue;
static cl_event forgotten;

static void CL_CALLBACK impatient(cl_event event, cl_int status, void *unused) {
    (void)event, (void)status, (void)unused;
    clWaitForEvents(1, &forgotten); /* waits in a callback */
}

static void *watchdog(void *unused) {
    while (access("give up", F_OK)) usleep(10000);
    exit(9);
    return unused;
}

static void finish(void) { clFinish(queue); }

int main(int count, char **words) {
    need(count == 2);
    cl_context context = new_context();
    queue = new_queue(context);
    cl_event unrelated = clCreateUserEvent(context, NULL), behind;
    ok(clEnqueueMarkerWithWaitList(new_queue(context), 1, &unrelated, NULL));
    forgotten = clCreateUserEvent(context, NULL); /* forgets */
    if (!strcmp(words[1], "callback")) {
        cl_event trigger = clCreateUserEvent(context, NULL);
        ok(clSetEventCallback(trigger, CL_COMPLETE, impatient, NULL));
        ok(clSetUserEventStatus(trigger, CL_COMPLETE));
        pause();
    }
    if (!strcmp(words[1], "watchdog")) pthread_create(&(pthread_t){0}, NULL, watchdog, NULL);

    /* The user event holds up another queue, whose command the launch waits for. */
    cl_kernel kernel = clCreateKernel(new_program(context), "blur", NULL);
    cl_mem data = new_buffer(context, 4);
    size_t one = 1;
    ok(clEnqueueMarkerWithWaitList(new_queue(context), 1, &forgotten, &behind));
    ok(clSetKernelArg(kernel, 0, sizeof data, &data));
    ok(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, 1, &behind, NULL)); /* launches */
    if (!strcmp(words[1], "at exit")) return atexit(finish);
    ok(clFinish(queue)); /* finishes */
}
