/* A right program that has probed for a device is interrupted before its clean-up. */
// status: 130
// sudden: yes
// verdict: unknown
// opens: SIGINT
// never: fix:|leak:|CL_DEVICE_NOT_FOUND
#include "case.h"

int main(void) {
    cl_device_id id;
    signal(SIGINT, SIG_DFL);
    clGetDeviceIDs(platform(), CL_DEVICE_TYPE_CUSTOM, 1, &id, NULL);
    id = device();
    cl_context context = clCreateContext(NULL, 1, &id, NULL, NULL, NULL);  // live: context 1
    clCreateBuffer(context, 0, 512, NULL, NULL);                           // live: buffer 1 512
    churn(context, 100);
    raise(SIGINT);
}
