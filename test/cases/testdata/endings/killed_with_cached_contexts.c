/* The cache's programs have leaked, and so released contexts have piled up. The context that is in use is only live. */
// status: 137
// sudden: yes
// says: each was released, but a program
#include "case.h"

int main(void) {
    const char *source = SOURCE;
    cl_device_id id = device();
    for (int job = 0;; job++) {
        cl_context context = clCreateContext(NULL, 1, &id, NULL, NULL, NULL);  // live: context 1
        if (job == 60) raise(SIGKILL);
        clCreateProgramWithSource(context, 1, &source, NULL, NULL);  // leak: program 60
        churn(context, 2);
        ok(clReleaseContext(context));
    }
}
