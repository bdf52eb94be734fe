/* Brightens the top row of each frame of a video, and leaks in three common ways. `make demo` runs it under cltrace. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 1920, HEIGHT = 1080, FRAMES = 30, MAX_PLATFORMS = 16 };

static const char *source = "kernel void brighten(global uchar *row) { row[get_global_id(0)] += 1; }";
static cl_int status;

static void check(const char *step) {
    if (status == CL_SUCCESS) return;
    fprintf(stderr, "leaky: cannot %s: OpenCL error %d\n", step, status);
    exit(1);
}

static cl_device_id first_device(void) {
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0;
    cl_device_id device = NULL;
    status = clGetPlatformIDs(MAX_PLATFORMS, platforms, &count);
    for (cl_uint i = 0; i < count && i < MAX_PLATFORMS && !device; i++)
        status = clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    check("find a device");
    return device;
}

/* Leak 1: the kernel is never released, and it keeps its program alive. */
static cl_kernel load_kernel(cl_context context) {
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    check("create the program");
    status = clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
    check("build the program");
    cl_kernel kernel = clCreateKernel(program, "brighten", &status);
    check("create the kernel");
    clReleaseProgram(program);
    return kernel;
}

/* Leak 2: a sub-buffer of one row keeps the whole frame alive, although main releases that. */
static cl_mem top_row(cl_mem frame) {
    cl_buffer_region row = {0, WIDTH};
    cl_mem part = clCreateSubBuffer(frame, 0, CL_BUFFER_CREATE_TYPE_REGION, &row, &status);
    check("create the sub-buffer");
    return part;
}

/* Leak 3: waiting for an event does not release it. */
static void brighten(cl_command_queue queue, cl_kernel kernel, cl_mem row) {
    size_t size = WIDTH;
    cl_event done;
    clSetKernelArg(kernel, 0, sizeof row, &row);
    status = clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &size, NULL, 0, NULL, &done);
    check("launch the kernel");
    clWaitForEvents(1, &done);
}

int main(void) {
    cl_device_id device = first_device();
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check("create the context");
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
    check("create the queue");
    cl_kernel kernel = load_kernel(context);

    for (int i = 0; i < FRAMES; i++) {
        cl_mem frame = clCreateBuffer(context, CL_MEM_READ_WRITE, WIDTH * HEIGHT, NULL, &status);
        check("create a frame");
        brighten(queue, kernel, top_row(frame));
        clReleaseMemObject(frame);
    }

    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    printf("brightened %d frames\n", FRAMES);
    return 0;
}
