/* The count rises all through the run, but the program has done nothing else yet. */
// status: 137
// sudden: yes
// verdict: unknown
// never: fix:
#include "case.h"

int main(void) {
    cl_device_id id = device();
    cl_context context = clCreateContext(NULL, 1, &id, NULL, NULL, NULL);  // live: context 1
    for (int layer = 0; layer < 300; layer++) clCreateBuffer(context, 0, 100, NULL, NULL);  // live: buffer 300
    raise(SIGKILL);
}
