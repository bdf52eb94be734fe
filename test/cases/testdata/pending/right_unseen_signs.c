/* The program learns of the write's end in ways that no call shows. */
// status: 0
#include "pending.h"

static void CL_CALLBACK drop(void *arguments) { free(*(void **)arguments); }

static void by_native_kernel(void) {
    cl_device_exec_capabilities abilities;
    ok(clGetDeviceInfo(device(), CL_DEVICE_EXECUTION_CAPABILITIES, sizeof abilities, &abilities, NULL));
    if (!(abilities & CL_EXEC_NATIVE_KERNEL)) return;
    char *block = written(queue, NULL);
    ok(clEnqueueNativeKernel(queue, drop, &block, sizeof block, 0, NULL, NULL, 0, NULL, NULL));
    ok(clFinish(queue));
}

static void by_shared_flag(cl_svm_mem_flags flags) {
    int *flag = clSVMAlloc(context, flags, sizeof *flag, 0);
    if (!flag) return;
    *flag = 0;
    char *block = written(queue, NULL);
    ok(clSetKernelArgSVMPointer(kernel, 0, flag));
    launch(queue, NULL);
    ok(clFlush(queue));
    await_flag(flag);
    free(block);
    ok(clFinish(queue));
    clSVMFree(context, flag);
}

static void CL_CALLBACK after_svm(cl_command_queue in, cl_uint count, void **pointers, void *block) {
    clSVMFree(context, pointers[0]);
    free(block);
}

static void by_svm_free_callback(void) {
    void *shared = clSVMAlloc(context, 0, BYTES, 0);
    char *block = calloc(1, BYTES);
    ok(clEnqueueSVMMemcpy(queue, CL_FALSE, shared, block, BYTES, 0, NULL, NULL));
    ok(clEnqueueSVMFree(queue, 1, &shared, after_svm, block, 0, NULL, NULL));
    ok(clFinish(queue));
}

int main(void) {
    set_up();
    by_native_kernel();
    by_shared_flag(CL_MEM_SVM_FINE_GRAIN_BUFFER);
    by_shared_flag(CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS);
    by_svm_free_callback();
    tear_down();
}
