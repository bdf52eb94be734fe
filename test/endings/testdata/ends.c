/* ends WAY: makes a context, and ends in that way. */
#include "case.h"

static void *leave(void *unused) {
    exit(0);
    return unused;
}

static __attribute__((noinline)) cl_mem allocate(cl_context context, size_t size) {
    cl_mem buffer = clCreateBuffer(context, 0, size, NULL, NULL); /* allocates */
    return *(cl_mem volatile *)&buffer;
}

int main(int count, char **words) {
    need(count == 2);
    const char *way = words[1];
    if (!strcmp(way, "worker") && fork()) return wait(NULL), 0;
    cl_context context = new_context();
    if (!strcmp(way, "worker") || !strcmp(way, "_exit")) _exit(0);
    if (!strcmp(way, "crash")) clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 4096, (void *)8, NULL); /* crashes */
    if (!strcmp(way, "full")) {
        cl_mem input = allocate(context, 40 << 20); /* first caller */
        cl_mem output = allocate(context, 30 << 20); /* second caller */
        need(!allocate(context, (size_t)1 << 60));
        clReleaseMemObject(input), clReleaseMemObject(output);
    }
    ok(clReleaseContext(context));
    if (!strcmp(way, "killed")) raise(SIGKILL);
    if (!strcmp(way, "thread")) pthread_create(&(pthread_t){0}, NULL, leave, NULL), pause();
    return !strcmp(way, "fails");
}
