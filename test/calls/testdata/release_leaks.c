/* Leaks one object of each common kind, and prints a line from each destructor callback. Nothing is printed after
 * "leaving" unless something releases the leaks. It needs only -lOpenCL and an OpenCL 3.0 device. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

#define need(condition) do { if (!(condition)) { printf("line %d: not %s\n", __LINE__, #condition); exit(99); } } while (0)
#define ok(call) need((call) == CL_SUCCESS)

static void CL_CALLBACK context_gone(cl_context context, void *unused) {
    (void)context, (void)unused;
    puts("context destroyed");
    fflush(stdout);
}

static void CL_CALLBACK buffer_gone(cl_mem buffer, void *unused) {
    (void)buffer, (void)unused;
    puts("buffer destroyed");
    fflush(stdout);
}

int main(void) {
    cl_platform_id platform;
    cl_device_id device;
    ok(clGetPlatformIDs(1, &platform, NULL));
    ok(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    ok(clSetContextDestructorCallback(context, context_gone, NULL));
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, 4096, NULL, NULL);
    ok(clSetMemObjectDestructorCallback(buffer, buffer_gone, NULL));
    ok(clRetainMemObject(buffer));
    need(clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){0, 1024}, NULL));

    const char *source = "kernel void fill(global int *p) { p[0] = 1; }";
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    ok(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "fill", NULL);
    cl_event launch;
    ok(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    ok(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, &launch));
    need(clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ, 0, 64, 0, NULL, NULL, NULL));
    need(clSVMAlloc(context, CL_MEM_READ_WRITE, 256, 0));
    ok(clFinish(queue));
    puts("leaving");
}
