/* Waits that look like enough, and prove nothing of the write. */
// says: out of order
// says: blocking\. Any earlier command
// says: the queue to wait for .*new_unordered_queue
#include "pending.h"

static void CL_CALLBACK tell(cl_event event, cl_int status, void *flag) { raise_flag(flag); }

int main(void) {
    set_up();
    cl_command_queue other = new_queue(context), unordered = new_unordered_queue();
    cl_event earlier, own, marker;

    char *block = written(other, NULL);
    be_lucky(other);
    ok(clFlush(other));
    ok(clFinish(queue));
    read_now(queue);
    free(block);  // error: freed-while-pending host

    launch(queue, &earlier);
    block = written(queue, &own);
    be_lucky(queue);
    ok(clWaitForEvents(1, &earlier));
    cl_uint references;
    ok(clGetEventInfo(own, CL_EVENT_REFERENCE_COUNT, sizeof references, &references, NULL));
    int is_told = 0;
    ok(clSetEventCallback(earlier, CL_COMPLETE, tell, &is_told));
    await_flag(&is_told);
    ok(clReleaseEvent(own));
    free(block);  // error: freed-while-pending host

    block = written(unordered, NULL);
    be_lucky(unordered);
    read_now(unordered);
    ok(clEnqueueMarkerWithWaitList(unordered, 1, &earlier, &marker));
    ok(clWaitForEvents(1, &marker));
    free(block);  // error: freed-while-pending host

    block = written(other, NULL);
    be_lucky(other);
    ok(clReleaseCommandQueue(other));
    free(block);  // error: freed-while-pending host

    ok(clReleaseEvent(earlier));
    ok(clReleaseEvent(marker));
    ok(clReleaseCommandQueue(unordered));
    tear_down();
}
