/* The driver faults while it copies from a bad pointer. */
// status: nonzero
// sudden: yes
// leaks: unchecked
// opens: crash
#include "case.h"

int main(void) {
    cl_context context = new_context();
    clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 4096, (void *)8, NULL);  // in-call: clCreateBuffer
}
