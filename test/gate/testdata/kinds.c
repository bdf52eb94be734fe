/* Leaks one object of each kind that PoCL has everywhere. */
#include "case.h"

int main(void) {
    cl_context context = new_context();
    cl_command_queue queue = new_queue(context);
    need(clEnqueueMapBuffer(queue, new_buffer(context, 64), CL_TRUE, CL_MAP_READ, 0, 64, 0, NULL, NULL, NULL));
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 4, .image_height = 4};
    need(clCreateImage(context, 0, &(cl_image_format){CL_RGBA, CL_UNORM_INT8}, &shape, NULL, NULL));
    need(clCreateSamplerWithProperties(context, (cl_sampler_properties[]){CL_SAMPLER_NORMALIZED_COORDS, CL_FALSE, 0}, NULL));
    need(clCreateKernel(new_program(context), "blur", NULL));
    need(clSVMAlloc(context, CL_MEM_READ_WRITE, 64, 0));
    ok(clSetUserEventStatus(clCreateUserEvent(context, NULL), CL_COMPLETE));
    return 0;
}
