/* Each launch hands out an event, and only the last is released. */
#include "case.h"

static cl_event done;

static void process_frame(cl_command_queue queue, cl_kernel blur) {
    size_t size = 1;
    clEnqueueNDRangeKernel(queue, blur, 1, NULL, &size, NULL, 0, NULL, &done);
    clFinish(queue);
}

int main(void) {
    cl_context context = new_context();
    cl_command_queue queue = new_queue(context);
    cl_program program = new_program(context);
    cl_kernel blur = clCreateKernel(program, "blur", NULL);
    cl_mem frame = new_buffer(context, 64);
    clSetKernelArg(blur, 0, sizeof frame, &frame);
    for (int i = 0; i < 10; i++) process_frame(queue, blur);
    clReleaseEvent(done);
    clReleaseMemObject(frame);
    clReleaseKernel(blur);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
}
