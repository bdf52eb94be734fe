/* Leaks one object of each kind that has something to tell, and links programs with callbacks. */
#include "scenario.h"

SCENARIO(each_kind) {
    cl_device_id id = device();
    cl_context context = clCreateContext((cl_context_properties[]){CL_CONTEXT_PLATFORM, (cl_context_properties)platform(), 0}, 1, &id, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, id, CL_QUEUE_PROFILING_ENABLE, NULL);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_ONLY | CL_MEM_ALLOC_HOST_PTR, 4096, NULL, NULL);
    need(clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){1024, 512}, NULL));
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 16, .image_height = 8};
    need(clCreateImage(context, CL_MEM_WRITE_ONLY, &(cl_image_format){CL_RGBA, CL_FLOAT}, &shape, NULL, NULL));

    const char *parts[] = {"\n// filters\nnot counted", SOURCE};
    cl_program program = clCreateProgramWithSource(context, 2, parts, (size_t[]){12, 0}, NULL);
    ok(clBuildProgram(program, 0, NULL, "-DFAST", NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "blur", NULL);
    cl_event event;
    ok(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    ok(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, &event));
    ok(clFinish(queue));
}

static void keep(cl_program program, void *unused) {
    (void)unused;
    ok(clRetainProgram(program));
}

static void look(cl_program program, void *unused) {
    (void)unused;
    printf("the callback has %s program\n", program ? "a" : "no");
}

static cl_program link_source(cl_context context, const char *source, void (*done)(cl_program, void *)) {
    cl_program part = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    ok(clCompileProgram(part, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
    cl_program linked = clLinkProgram(context, 0, NULL, NULL, 1, &part, done, NULL, NULL);
    ok(clReleaseProgram(part));
    return linked;
}

SCENARIO(links) {
    cl_context context = new_context();
    cl_program failed = link_source(context, "void missing(void); kernel void broken(void) { missing(); }", look);
    if (failed) ok(clReleaseProgram(failed));
    ok(clReleaseProgram(link_source(context, SOURCE, keep)));
    ok(clReleaseContext(context));
}
