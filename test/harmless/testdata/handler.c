/* A timer's handler retains and releases while the main thread makes other calls. The first argument says how the
 * program reaches OpenCL: linked or pointer. The handler leaks a byte each time, and the main thread a buffer from
 * each of its stacks. */
#include "case.h"

#include <sys/time.h>

enum { TICKS = 1000, STACKS = 512 };

static __typeof__(clRetainMemObject) *retain = clRetainMemObject, *release = clReleaseMemObject;
static cl_mem shared;
static volatile sig_atomic_t ticks;
static volatile int not_a_tail_call;

static void set_timer(long microseconds) {
    need(setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, microseconds}}, NULL) == 0);
}

/* The timer is set again each time, so that the main thread gets on however slow the handler is. */
static void on_alarm(int number) {
    (void)number;
    ok(retain(shared));
    ok(release(shared));
    need(clCreateBuffer(NULL, 0, 1, NULL, NULL));
    if (++ticks < TICKS) set_timer(20);
}

/* Each path has its own stack. The size says which path it was. */
__attribute__((noinline)) static void branch(unsigned path, size_t size, int leaks) {
    if (path < 2) {
        cl_mem buffer = clCreateBuffer(NULL, 0, size, NULL, NULL);
        ok(retain(shared));
        if (!leaks) ok(release(buffer));
    } else if (path & 1) {
        branch(path >> 1, size, leaks);
        not_a_tail_call = 1;
    } else {
        branch(path >> 1, size, leaks);
        not_a_tail_call = 2;
    }
}

int main(int argc, char **argv) {
    need(argc == 2);
    if (strcmp(argv[1], "pointer") == 0) {
        retain = dlsym(RTLD_DEFAULT, "clRetainMemObject");
        release = dlsym(RTLD_DEFAULT, "clReleaseMemObject");
    }
    shared = new_buffer(NULL, 1);
    signal(SIGALRM, on_alarm);
    set_timer(20);
    cl_uint retains = 0, count;
    for (int is_last = 0; !is_last;) {
        is_last = ticks == TICKS;
        for (unsigned path = STACKS; path < 2 * STACKS; path++, retains++) branch(path, path, is_last);
    }
    ok(clGetMemObjectInfo(shared, CL_MEM_REFERENCE_COUNT, sizeof count, &count, NULL));
    need(count == retains + 1);
    while (count--) ok(release(shared));
    return 0;
}
