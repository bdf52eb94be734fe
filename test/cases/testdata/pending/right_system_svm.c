/* A kernel raises a flag in malloc's memory, and the program has no SVM block. PoCL allows that on a CPU. */
// status: 0
#include "pending.h"

int main(void) {
    set_up();
    cl_device_type type;
    ok(clGetDeviceInfo(device(), CL_DEVICE_TYPE, sizeof type, &type, NULL));
    int *flag = calloc(1, sizeof *flag);
    if (type == CL_DEVICE_TYPE_CPU && clSetKernelArgSVMPointer(kernel, 0, flag) == CL_SUCCESS) {
        char *block = written(queue, NULL);
        launch(queue, NULL);
        ok(clFlush(queue));
        await_flag(flag);
        free(block);
    }
    tear_down();
    free(flag);
}
