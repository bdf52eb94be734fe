/* A service keeps a buffer from each request until it is killed. That is a leak, whatever the signal. */
// status: 137
// sudden: yes
// opens: 1 leak
// says: fix: .*clReleaseMemObject
// never: still held when killed
#include "case.h"

int main(void) {
    cl_device_id id = device();
    cl_context context = clCreateContext(NULL, 1, &id, NULL, NULL, NULL);  // live: context 1
    for (int request = 0; request < 300; request++) {
        churn(context, 3);
        clCreateBuffer(context, 0, 100, NULL, NULL);  // leak: buffer 300
    }
    raise(SIGKILL);
}
