/* The commonest call has a shortcut, which must not hide a context that is only old data. */
// status: nonzero
// sudden: yes
// leaks: unchecked
// says: 0x5a5a5a5a5a5a5a58
#include "case.h"

int main(void) {
    cl_context contexts[] = {new_context(), new_context(), (cl_context)0x5a5a5a5a5a5a5a58};
    for (volatile int i = 0; i < 3; i++)
        clCreateBuffer(contexts[i], 0, 8, NULL, NULL);  // note: invalid-handle  // in-call: clCreateBuffer
}
