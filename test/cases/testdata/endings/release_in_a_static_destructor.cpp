/* The library stands in for a driver that has shut down by the time of the program's static destructors. */
// library: linked
// status: 139
// sudden: yes
// leaks: unchecked
// opens: during exit, in libcase.so
// says: before main returns
#undef _GNU_SOURCE
#include "case.h"

#ifdef LIBRARY
cl_int clReleaseContext(cl_context) { return *(volatile int *)16; }
#else
static struct Device {
    cl_context context;
    ~Device() { ok(clReleaseContext(context)); }  // in-call: clReleaseContext
} global;

int main() { global.context = new_context(); }
#endif
