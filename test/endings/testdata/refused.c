/* refused WAY: overlooks a call that the driver refuses, and comes to a bad end. */
#include "case.h"

static void release_garbage(void) { clReleaseMemObject((cl_mem)0x5a5a5a5a5a5a5a58); }

int main(int count, char **words) {
    need(count == 2);
    const char *way = words[1];
    cl_context context = new_context();
    cl_command_queue queue = new_queue(context);
    cl_program program = new_program(context);
    cl_kernel kernel = clCreateKernel(program, "blur", NULL);
    size_t one = 1;
    if (!strcmp(way, "rivals")) {
        cl_mem empty = clCreateBuffer(context, 0, 0, NULL, NULL); /* overlooked */
        if (!clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 8, NULL, NULL)) new_buffer(context, 8); /* handled */
        if (!clCreateImage(context, 0, NULL, NULL, NULL, NULL)) new_buffer(context, 8); /* other kind */
        clEnqueueWriteBuffer(queue, empty, CL_TRUE, 0, 1, "", 0, NULL, NULL);
        clCreateBuffer(context, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 8, NULL, NULL); /* later */
        clReleaseMemObject(empty);
    } else if (!strcmp(way, "garbage")) {
        if (!clCreateBuffer(context, 0, 0, NULL, NULL)) new_buffer(context, 8);
        release_garbage();
    } else if (!strcmp(way, "clean-up")) {
        if (!clCreateKernel(program, "faster_blur", NULL)) new_buffer(context, 8); /* probes */
        clSetKernelArg(kernel, 1, sizeof one, &one); /* wrong index */
        clReleaseMemObject(NULL);
        clReleaseSampler(NULL);
        clReleaseEvent(NULL);
    } else if (!strcmp(way, "no device")) {
        cl_device_id id = NULL;
        clGetDeviceIDs(platform(), CL_DEVICE_TYPE_CUSTOM, 1, &id, NULL); /* finds none */
        context = clCreateContext(NULL, 1, &id, NULL, NULL, NULL);
        clCreateBuffer(context, 0, 8, NULL, NULL);
        clFinish(clCreateCommandQueueWithProperties(context, id, NULL, NULL));
    } else if (!strcmp(way, "by value")) {
        clSetKernelArg(kernel, 0, sizeof(cl_mem), new_buffer(context, 8)); /* no buffer */
        clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, 0, NULL, NULL);
    } else if (!strcmp(way, "death tests")) {
        if (!fork()) _exit(!clCreateBuffer(context, 0, 0, NULL, NULL));
        if (!fork()) _exit(!!clFlush(NULL));
        wait(NULL), wait(NULL);
    } else if (!strcmp(way, "at exit")) {
        atexit(release_garbage);
    }
    return 1;
}
