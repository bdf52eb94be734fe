/* What is told of each kind of object. */
#include "case.h"
#include "cltrace.h"

int main(void) {
    cl_device_id id = device();
    cl_context_properties on_platform[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platform(), 0};
    cl_queue_properties profiled[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
    cl_image_format rgba = {CL_RGBA, CL_UNORM_INT8};
    cl_image_desc tile = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 64, .image_height = 32};
    const char *source = "kernel void blur(global int *p) {\n p[0]++; }";

    cl_context context = clCreateContext(on_platform, 1, &id, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, id, profiled, NULL);
    cltrace_name(clCreateImage(context, CL_MEM_READ_ONLY, &rgba, &tile, NULL, NULL), "atlas");
    clSVMAlloc(context, CL_MEM_READ_WRITE, 4096, 0);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 0, NULL, "-DFAST", NULL, NULL);
    clCreateKernel(program, "blur", NULL);
    cl_mem table = new_buffer(context, 256);
    cltrace_intend_leak(table, "lives as long as the process");
    clEnqueueMapBuffer(queue, table, CL_TRUE, CL_MAP_READ, 0, 256, 0, NULL, NULL, NULL);
}
