/* One user event cancels a chain of commands. Only what they did not do, and what they never touched, is found. */
#include "case.h"

int main(void) {
    cl_context context = new_context();
    cl_command_queue queues[4];
    for (int i = 0; i < 4; i++) queues[i] = new_queue(context);
    cl_event cancelled = clCreateUserEvent(context, NULL), beside = clCreateUserEvent(context, NULL),
             later = clCreateUserEvent(context, NULL), apart = clCreateUserEvent(context, NULL), first, second, last;
    void *forgotten = clSVMAlloc(context, CL_MEM_READ_WRITE, 16, 0); // leak: svm 1 16
    void *freed_again = clSVMAlloc(context, CL_MEM_READ_WRITE, 32, 0);
    ok(clEnqueueMarkerWithWaitList(queues[0], 2, (cl_event[]){beside, cancelled}, &first));
    ok(clEnqueueMarkerWithWaitList(queues[1], 2, (cl_event[]){later, first}, &second));
    ok(clEnqueueSVMFree(queues[2], 2, (void *[]){forgotten, freed_again}, NULL, NULL, 1, &first, &last));
    ok(clEnqueueMarkerWithWaitList(queues[3], 1, &apart, NULL));
    ok(clSetUserEventStatus(cancelled, -1));
    need(clWaitForEvents(1, &last) != CL_SUCCESS);
    clSVMFree(context, freed_again);
    ok(clReleaseEvent(apart)); // error: stranded-user-event event
    const cl_event others[] = {cancelled, beside, later, first, second, last};
    for (int i = 0; i < 6; i++) ok(clReleaseEvent(others[i]));
    for (int i = 0; i < 4; i++) ok(clReleaseCommandQueue(queues[i]));
    ok(clReleaseContext(context));
}
