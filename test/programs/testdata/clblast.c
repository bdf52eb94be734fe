/* Scales a vector with CLBlast, which keeps its programs in a cache until its own destructors run. */
#include "case.h"

#include <clblast_c.h>

int main(int argc, char **argv) {
    (void)argv;
    cl_context context = new_context();
    cl_command_queue queue = new_queue(context);
    float numbers[] = {1, 2, 3, 4};
    cl_mem vector = new_buffer(context, sizeof numbers);
    ok(clEnqueueWriteBuffer(queue, vector, CL_TRUE, 0, sizeof numbers, numbers, 0, NULL, NULL));
    for (int i = 0; i < 3; i++) {
        cl_event done;
        need(CLBlastSscal(4, 2, vector, 0, 1, &queue, &done) == CLBlastSuccess); // scale
        ok(clWaitForEvents(1, &done));
        if (argc == 1) ok(clReleaseEvent(done));
    }
    ok(clEnqueueReadBuffer(queue, vector, CL_TRUE, 0, sizeof numbers, numbers, 0, NULL, NULL));
    printf("%g\n", numbers[3]);
    ok(clReleaseMemObject(vector));
    ok(clReleaseCommandQueue(queue));
    ok(clReleaseContext(context));
}
