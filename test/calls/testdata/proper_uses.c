/* Right programs that look like uses after release. All run on PoCL. */
#include "uses.h"

#include <semaphore.h>
#include <sys/mman.h>

SCENARIO(host_memory_where_a_block_was) {
    start(NULL);
    char *block = clSVMAlloc(context, CL_MEM_READ_WRITE, MAPPED_BY_MALLOC, 0);
    char *middle = (char *)((uintptr_t)(block + MAPPED_BY_MALLOC / 2) & -(uintptr_t)getpagesize());
    clSVMFree(context, block);
    need(mmap(middle, 8, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == middle);
    need(clEnqueueSVMMemcpy(queue, CL_FALSE, NULL, middle, 8, 0, NULL, NULL));
    finish();
}

SCENARIO(number_that_equals_a_handle) {
    start(arguments[0]);
    cl_mem dead = new_buffer(context, 8), dying = new_buffer(context, 8);
    ok(clReleaseMemObject(dead));
    set_buffer(NULL);
    ok(clSetKernelArg(kernel, 1, sizeof dead, &dead));
    launch(kernel);
    if (!arguments[0]) ok(clSetKernelArg(kernel, 1, sizeof dying, &dying));
    ok(clReleaseMemObject(dying));
    launch(kernel);
    finish();
}

SCENARIO(argument_replaced_or_held) {
    start(NULL);
    for (int i = 0; i < 3; i++) {
        cl_mem buffer = new_buffer(context, 8);
        set_buffer(buffer);
        launch(kernel);
        ok(clReleaseMemObject(buffer));
    }
    cl_mem whole = new_buffer(context, 8);
    cl_mem part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){0, 8}, NULL);
    ok(clReleaseMemObject(whole));
    set_buffer(whole);
    launch(kernel);
    ok(clReleaseMemObject(part));
    finish();
}

/* A kernel that follows the host's pointers is told a block's address. It goes on running when the block is gone. */
SCENARIO(block_address_as_a_number) {
    start(arguments[0]);
    void *block = clSVMAlloc(context, CL_MEM_READ_WRITE, 4096, 0);
    set_buffer(NULL);
    ok(clSetKernelArg(kernel, 1, sizeof block, &block));
    launch(kernel);
    clSVMFree(context, block);
    launch(kernel);
    finish();
}

SCENARIO(clone_with_its_own_argument) {
    start(NULL);
    cl_mem first = new_buffer(context, 8), second = new_buffer(context, 8);
    set_buffer(first);
    cl_kernel clone = clCloneKernel(kernel, NULL);
    ok(clSetKernelArg(clone, 0, sizeof second, &second));
    ok(clReleaseMemObject(first));
    ok(clSetKernelArg(clone, 1, sizeof(cl_long), &(cl_long){0}));
    launch(clone);
    ok(clReleaseMemObject(second));
    ok(clReleaseKernel(clone));
    finish();
}

/* The free stands behind the queue's barrier, so the other queue has the block for as long as it likes. */
SCENARIO(block_whose_free_is_waiting) {
    start(NULL);
    cl_command_queue other = new_queue(context);
    void *block = clSVMAlloc(context, CL_MEM_READ_WRITE, 4096, 0);
    ok(clEnqueueSVMFree(queue, 1, &block, NULL, NULL, 0, NULL, NULL));
    ok(clEnqueueSVMMemFill(other, block, "", 1, 4096, 0, NULL, NULL));
    ok(clFinish(other));
    ok(clReleaseCommandQueue(other));
    finish();
}

/* The event's queue has been released too, and nothing that the program owns holds it. */
SCENARIO(callback_uses_its_event) {
    start(NULL);
    cl_command_queue other = new_queue(context);
    cl_event marker;
    ok(clEnqueueMarkerWithWaitList(other, 1, &gate, &marker));
    ok(clSetEventCallback(marker, CL_COMPLETE, inspect, NULL));
    ok(clReleaseEvent(marker));
    ok(clReleaseCommandQueue(other));
    finish();
    await_callbacks(1);
}

static sem_t callbacks_turn, mains_turn;

static void await(sem_t *turn) {
    while (sem_wait(turn)) continue;
}

/* Gives a command of a new queue a callback, which a thread of the driver will run. Returns the queue. */
static cl_command_queue queue_with_callback(void (*callback)(cl_event, cl_int, void *), void *data) {
    cl_command_queue other = new_queue(context);
    cl_mem buffer = new_buffer(context, 8);
    cl_event filled;
    need(sem_init(&callbacks_turn, 0, 0) == 0 && sem_init(&mains_turn, 0, 0) == 0);
    ok(clEnqueueFillBuffer(other, buffer, "", 1, 0, 8, 1, &gate, &filled));
    ok(clSetEventCallback(filled, CL_COMPLETE, callback, data));
    ok(clReleaseEvent(filled));
    ok(clReleaseMemObject(buffer));
    return other;
}

static void ask_before_the_release(cl_event event, cl_int status, void *unused) {
    (void)status, (void)unused;
    cl_command_queue its_queue;
    ok(clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof its_queue, &its_queue, NULL));
    sem_post(&mains_turn);
    await(&callbacks_turn);
    ok(clGetCommandQueueInfo(its_queue, CL_QUEUE_PROPERTIES, 0, NULL, NULL));
    sem_post(&mains_turn);
}

/* The callback's event holds its queue. */
SCENARIO(queue_released_during_a_callback) {
    start(NULL);
    cl_command_queue other = queue_with_callback(ask_before_the_release, NULL);
    ok(clSetUserEventStatus(gate, CL_COMPLETE));
    await(&mains_turn);
    ok(clReleaseCommandQueue(other));
    sem_post(&callbacks_turn);
    await(&mains_turn);
    release_all();
}

static void keep_event(cl_event event, cl_int status, void *kept) {
    (void)status;
    ok(clRetainEvent(*(cl_event *)kept = event));
    sem_post(&mains_turn);
}

/* The program owns the event again, and so its queue is held again. NVIDIA's driver refuses the retain. */
SCENARIO(callback_retains_its_event) {
    start(NULL);
    cl_event kept;
    cl_command_queue other = queue_with_callback(keep_event, &kept);
    ok(clReleaseCommandQueue(other));
    ok(clSetUserEventStatus(gate, CL_COMPLETE));
    await(&mains_turn);
    ok(clFinish(other));
    ok(clWaitForEvents(1, &kept));
    ok(clReleaseEvent(kept));
    release_all();
}

enum { THREADS = 4, ROUNDS = 500 };

static cl_mem passed_on;
static cl_program shared_program;

/* Each round releases a buffer that another thread may have made, so addresses move between threads and kinds. */
static void *race(void *unused) {
    cl_command_queue own_queue = new_queue(context);
    for (int i = 0; i < ROUNDS; i++) {
        cl_kernel own_kernel = clCreateKernel(shared_program, "tag", NULL);
        cl_mem buffer = __atomic_exchange_n(&passed_on, new_buffer(context, 8), __ATOMIC_ACQ_REL);
        cl_event done;
        ok(clSetKernelArg(own_kernel, 0, sizeof buffer, &buffer));
        ok(clSetKernelArg(own_kernel, 1, sizeof(cl_long), &(cl_long){i}));
        ok(clEnqueueNDRangeKernel(own_queue, own_kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, &done));
        ok(clSetEventCallback(done, CL_COMPLETE, inspect, NULL));
        ok(clReleaseMemObject(buffer));
        ok(clReleaseEvent(done));
        ok(clFinish(own_queue));
        ok(clReleaseKernel(own_kernel));
    }
    ok(clReleaseCommandQueue(own_queue));
    return unused;
}

SCENARIO(threads_that_share_addresses) {
    start(NULL);
    ok(clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof shared_program, &shared_program, NULL));
    passed_on = new_buffer(context, 8);
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) need(pthread_create(&threads[i], NULL, race, NULL) == 0);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    await_callbacks(THREADS * ROUNDS);
    ok(clReleaseMemObject(passed_on));
    finish();
}
