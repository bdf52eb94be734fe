/* One line makes a buffer in a worker that is cut short, and in a process that exits. Only the second has leaked. */
// modes: run
#include "case.h"

int main(void) {
    pid_t worker = fork();
    cl_device_id id = device();
    cl_context context = clCreateContext(NULL, 1, &id, NULL, NULL, NULL);  // live: context 1
    clCreateBuffer(context, 0, 8, NULL, NULL);  // leak: buffer 1  // live: buffer 1
    if (!worker) _exit(0);
    wait(NULL);
    ok(clReleaseContext(context));
}
