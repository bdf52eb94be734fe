/* Uses of released handles, and last uses. All run on PoCL. A stale object is one that the program has released and
 * that a waiting command keeps in being, so that the driver does the same in every run. */
#include "uses.h"

/* A launch whose argument is truly gone. It has no work size, so the driver refuses it before it looks further. */
static void refused_launch(void) { need(clEnqueueNDRangeKernel(queue, kernel, 0, NULL, NULL, NULL, 0, NULL, NULL)); }

static void make_stale(cl_mem buffer) {
    ok(clEnqueueFillBuffer(queue, buffer, "", 1, 0, 8, 0, NULL, NULL));
    ok(clReleaseMemObject(buffer));
}

SCENARIO(copy_to_stale_buffer) {
    start(NULL);
    cl_mem from = new_buffer(context, 8), to = new_buffer(context, 8);
    make_stale(to);
    ok(clEnqueueCopyBuffer(queue, from, to, 0, 0, 8, 0, NULL, NULL));
    ok(clReleaseMemObject(from));
    finish();
}

SCENARIO(stale_wait_list) {
    start(NULL);
    cl_event waits[2] = {gate};
    ok(clEnqueueMarkerWithWaitList(queue, 0, NULL, &waits[1]));
    ok(clReleaseEvent(waits[1]));
    ok(clEnqueueMarkerWithWaitList(queue, 2, waits, NULL));
    finish();
}

SCENARIO(stale_argument) {
    start(arguments[0]);
    cl_mem buffer = new_buffer(context, 8);
    set_buffer(buffer);
    make_stale(buffer);
    launch(kernel);
    finish();
}

SCENARIO(set_stale_argument) {
    start(NULL);
    cl_mem buffer = new_buffer(context, 8);
    make_stale(buffer);
    set_buffer(buffer);
    launch(kernel);
    finish();
}

/* The launch is refused for its arguments, as NVIDIA's driver may do, because the number has not been set. */
SCENARIO(set_stale_argument_of_unknown_type) {
    start("-DOPTION");
    cl_program program;
    ok(clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof program, &program, NULL));
    cl_kernel unset = clCreateKernel(program, "tag", NULL);
    cl_mem buffer = new_buffer(context, 8);
    make_stale(buffer);
    ok(clSetKernelArg(unset, 0, sizeof buffer, &buffer));
    need(clEnqueueTask(queue, unset, 0, NULL, NULL) == CL_INVALID_KERNEL_ARGS);
    ok(clReleaseKernel(unset));
    finish();
}

SCENARIO(argument_whose_address_is_reused) {
    start(NULL);
    cl_mem first = new_buffer(context, 8), others[64];
    set_buffer(first);
    ok(clReleaseMemObject(first));
    for (int i = 0; i < 64; i++) others[i] = new_buffer(context, 8);
    refused_launch();
    for (int i = 0; i < 64; i++) ok(clReleaseMemObject(others[i]));
    finish();
}

SCENARIO(dead_sampler) {
    start(NULL);
    const char *source = "kernel void sample(sampler_t sampler) {}";
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    ok(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    ok(clReleaseKernel(kernel));
    need(kernel = clCreateKernel(program, "sample", NULL));
    ok(clReleaseProgram(program));
    cl_sampler sampler = clCreateSampler(context, CL_FALSE, CL_ADDRESS_NONE, CL_FILTER_NEAREST, NULL);
    ok(clSetKernelArg(kernel, 0, sizeof sampler, &sampler));
    ok(clReleaseSampler(sampler));
    refused_launch();
    finish();
}

SCENARIO(clone_with_stale_argument) {
    start(NULL);
    cl_mem buffer = new_buffer(context, 8);
    set_buffer(buffer);
    cl_kernel clone = clCloneKernel(kernel, NULL);
    set_buffer(NULL);
    make_stale(buffer);
    need(clEnqueueNDRangeKernel(queue, clone, 0, NULL, NULL, NULL, 0, NULL, NULL));
    launch(kernel);
    ok(clReleaseKernel(clone));
    finish();
}

SCENARIO(pointer_into_freed_block) {
    start(NULL);
    char *block = clSVMAlloc(context, CL_MEM_READ_WRITE, 4096, 0);
    ok(clSetKernelArgSVMPointer(kernel, 0, block + 1024));
    clSVMFree(context, block);
    refused_launch();
    finish();
}

/* The copy has no destination, so the driver refuses it. */
SCENARIO(copy_from_freed_block) {
    start(NULL);
    char *block = clSVMAlloc(context, CL_MEM_READ_WRITE, MAPPED_BY_MALLOC, 0);
    clSVMFree(context, block);
    need(clEnqueueSVMMemcpy(queue, CL_FALSE, NULL, block + MAPPED_BY_MALLOC / 2, 8, 0, NULL, NULL));
    finish();
}

SCENARIO(callback_is_no_excuse_outside_it) {
    start(NULL);
    cl_event marker;
    cl_int status;
    ok(clEnqueueMarkerWithWaitList(queue, 0, NULL, &marker));
    ok(clSetEventCallback(marker, CL_COMPLETE, inspect, NULL));
    ok(clReleaseEvent(marker));
    ok(clGetEventInfo(marker, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
    ok(clSetUserEventStatus(gate, CL_COMPLETE));
    await_callbacks(1);
    release_all();
}

/* PoCL 3.1 has the older form of the command, with no list of properties. */
SCENARIO(record_stale_buffer) {
    start(NULL);
    cl_command_queue other = new_queue(context);
    cl_command_buffer_khr commands = extension(clCreateCommandBufferKHR)(1, &other, NULL, NULL);
    cl_mem buffer = new_buffer(context, 8);
    make_stale(buffer);
    ok(extension(clCommandFillBufferKHR)(commands, NULL, buffer, "", 1, 0, 8, 0, NULL, NULL, NULL));
    ok(extension(clReleaseCommandBufferKHR)(commands));
    ok(clReleaseCommandQueue(other));
    finish();
}

/* The kernel's argument is another by the time that the command buffer runs. */
SCENARIO(run_recorded_stale_argument) {
    start(NULL);
    cl_command_queue other = new_queue(context);
    cl_command_buffer_khr commands = extension(clCreateCommandBufferKHR)(1, &other, NULL, NULL);
    cl_mem buffer = new_buffer(context, 8);
    set_buffer(buffer);
    ok(extension(clCommandNDRangeKernelKHR)(commands, NULL, NULL, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, NULL, NULL));
    ok(extension(clFinalizeCommandBufferKHR)(commands));
    set_buffer(NULL);
    make_stale(buffer);
    ok(extension(clEnqueueCommandBufferKHR)(0, NULL, commands, 0, NULL, NULL));
    ok(clFinish(other));
    ok(extension(clReleaseCommandBufferKHR)(commands));
    ok(clReleaseCommandQueue(other));
    finish();
}

static void upload(cl_mem buffer) { ok(clEnqueueFillBuffer(queue, buffer, "", 1, 0, 8, 0, NULL, NULL)); }

SCENARIO(last_uses) {
    start(NULL);
    for (int i = 0; i < 5; i++) {
        cl_mem buffer = new_buffer(context, 8);
        upload(buffer);
        if (i < 2) continue;
        set_buffer(buffer);
        launch(kernel);
    }
    need(clCreateUserEvent(context, NULL));
    finish();
}

static void borrow_briefly(cl_mem buffer) { ok(clGetMemObjectInfo(buffer, CL_MEM_SIZE, 0, NULL, NULL)); }
static void hoard(cl_mem buffer) { ok(clGetMemObjectInfo(buffer, CL_MEM_FLAGS, 0, NULL, NULL)); }

/* A pool that is emptied at the end. Of its two borrowers, one gives nothing back. */
SCENARIO(hoarder_behind_a_pool) {
    enum { FRAMES = 3000 };
    static cl_mem pool[FRAMES];
    context = new_context();
    for (int i = 0; i < FRAMES; i++) {
        borrow_briefly(pool[i] = new_buffer(context, 4096));
        hoard(pool[i]);
        churn(context, 2);
    }
    for (int i = 0; i < FRAMES; i++) ok(clReleaseMemObject(pool[i]));
    ok(clReleaseContext(context));
}
