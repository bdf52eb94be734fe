/* The library stands in for a driver that refuses a child of the process that started it, as NVIDIA's does. */
// library: linked
// status: 3
// modes: run
// says: before the fork
#include "case.h"

#ifdef LIBRARY
cl_int clFlush(cl_command_queue queue) {
    static pid_t starter;
    if (!starter) starter = getpid();
    return starter == getpid() ? CL_SUCCESS : CL_OUT_OF_RESOURCES;
}
#else
int main(void) {
    cl_context context = new_context();
    cl_command_queue queue = new_queue(context);
    ok(clFlush(queue));
    if (!fork()) _exit(clFlush(queue) ? 3 : 0);  // note: used-after-fork
    int status;
    wait(&status);
    clReleaseCommandQueue(queue), clReleaseContext(context);
    return WEXITSTATUS(status);
}
#endif
