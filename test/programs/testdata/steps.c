/* Leaks as many buffers as its argument says, or as its MPI rank. */
#include "case.h"

int main(int argc, char **argv) {
    const char *count = argc > 1 ? argv[1] : getenv("OMPI_COMM_WORLD_RANK");
    cl_context context = new_context();
    for (int i = 0; i < atoi(count); i++) need(clCreateBuffer(context, CL_MEM_READ_WRITE, 64, NULL, NULL)); // lost
    ok(clReleaseContext(context));
    puts("done");
}
