/* A worker leaves by _exit with its context, which its parent has no use for. The run passes, and says what it left out. */
// status: 0
// modes: run
// says: passed.*not judged
// never: fix:|clean
#include "case.h"

int main(void) {
    if (!fork()) {
        cl_device_id id = device();
        clCreateContext(NULL, 1, &id, NULL, NULL, NULL);  // live: context 1
        _exit(0);
    }
    wait(NULL);
}
