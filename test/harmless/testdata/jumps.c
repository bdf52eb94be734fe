/* A timer's handler jumps out of whatever the main thread is doing, which is mostly finding a stack. The buffer that
 * is leaked afterwards must still have its own. */
#include "case.h"

#include <setjmp.h>
#include <sys/time.h>

enum { JUMPS = 200 };

static sigjmp_buf back;
static volatile int jumps, not_a_tail_call;

static void on_alarm(int number) {
    (void)number;
    siglongjmp(back, 1);
}

/* A query changes no count, so the verdict does not depend on where the jump lands. */
__attribute__((noinline)) static void query(cl_mem buffer, int depth) {
    cl_uint count;
    if (depth) query(buffer, depth - 1);
    else ok(clGetMemObjectInfo(buffer, CL_MEM_REFERENCE_COUNT, sizeof count, &count, NULL));
    not_a_tail_call = depth;
}

__attribute__((noinline)) static void leak(void) { need(clCreateBuffer(NULL, 0, 1, NULL, NULL)); }

int main(void) {
    static cl_mem buffer;
    query(buffer = new_buffer(NULL, 1), 0);
    signal(SIGALRM, on_alarm);
    sigsetjmp(back, 1);
    if (jumps++ < JUMPS) {
        need(setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, 100}}, NULL) == 0);
        for (unsigned i = 0;; i++) query(buffer, (int)(i % 100));
    }
    leak();
    return clReleaseMemObject(buffer);
}
