/* The ways in which a program can know that a write is complete. */
// status: 0
// flags: -DCL_USE_DEPRECATED_OPENCL_1_1_APIS
#include "pending.h"

static int is_freed;

static void CL_CALLBACK after_event(cl_event event, cl_int status, void *block) {
    free(block);
    raise_flag(&is_freed);
}

static void CL_CALLBACK after_buffer(cl_mem memory, void *block) { after_event(NULL, 0, block); }

static void await_free(void) {
    await_flag(&is_freed);
    is_freed = 0;
}

static void *finish(void *unused) {
    ok(clFinish(queue));
    return unused;
}

static void in_one_queue(void) {
    cl_event event;
    char *block = written(queue, NULL);
    read_now(queue);
    free(block);

    block = written(queue, NULL);
    launch(queue, &event);
    launch(queue, NULL);
    ok(clWaitForEvents(1, &event));
    free(block);
    ok(clReleaseEvent(event));

    block = written(queue, NULL);
    launch(queue, &event);
    launch(queue, NULL);
    ok(clFlush(queue));
    for (cl_int status = CL_QUEUED; status > CL_RUNNING;)
        ok(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
    free(block);
    ok(clReleaseEvent(event));

    block = written(queue, NULL);
    pthread_t thread;
    ok(pthread_create(&thread, NULL, finish, NULL));
    ok(pthread_join(thread, NULL));
    free(block);
}

static void by_profiling(void) {
    cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
    cl_command_queue timed = clCreateCommandQueueWithProperties(context, device(), properties, NULL);
    cl_event event;
    cl_ulong end;
    char *block = written(timed, &event);
    launch(timed, NULL);
    be_lucky(timed);
    ok(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL));
    free(block);
    ok(clReleaseEvent(event));
    ok(clReleaseCommandQueue(timed));
}

static void by_callbacks(void) {
    cl_event event;
    char *block = written(queue, &event);
    ok(clSetEventCallback(event, CL_COMPLETE, after_event, block));
    ok(clReleaseEvent(event));
    ok(clFlush(queue));
    await_free();

    /* The callback is set after the command, and on the buffer above the one that it used. */
    cl_mem whole = new_buffer(context, 2 * BYTES);
    cl_mem part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){0, BYTES}, NULL);
    block = calloc(1, BYTES);
    ok(clEnqueueWriteBuffer(queue, part, CL_FALSE, 0, BYTES, block, 0, NULL, NULL));
    ok(clSetMemObjectDestructorCallback(whole, after_buffer, block));
    be_lucky(queue);
    ok(clReleaseMemObject(part));
    ok(clReleaseMemObject(whole));
    await_free();
}

static void across_queues(void) {
    cl_command_queue unordered = new_unordered_queue();
    cl_event first, second;
    char *block = written(unordered, NULL);
    ok(clEnqueueMarker(unordered, &first));
    ok(clFlush(unordered));
    ok(clEnqueueBarrierWithWaitList(queue, 1, &first, NULL));
    ok(clReleaseEvent(first));
    read_now(queue);
    free(block);

    block = written(queue, &second);
    ok(clFlush(queue));
    ok(clEnqueueBarrierWithWaitList(unordered, 1, &second, NULL));
    ok(clReleaseEvent(second));
    read_now(unordered);
    free(block);

    block = written(unordered, NULL);
    ok(clEnqueueBarrier(unordered));
    read_now(unordered);
    free(block);
    ok(clReleaseCommandQueue(unordered));
}

int main(void) {
    set_up();
    in_one_queue();
    by_profiling();
    by_callbacks();
    across_queues();
    in_one_queue(); /* the library watches for longer once there has been an out-of-order queue */
    tear_down();
}
