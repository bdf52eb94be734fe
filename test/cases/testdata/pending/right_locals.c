/* Locals that outlive their commands. */
// status: 0
#include <ucontext.h>

#include "pending.h"

#define APART static __attribute__((noinline))

APART void upload(const int *value, cl_event *event) {
    ok(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, sizeof *value, value, 0, NULL, event));
}

APART void upload_and_wait(int value) {
    cl_event event;
    upload(&value, &event);
    launch(queue, NULL);
    ok(clWaitForEvents(1, &event));
    ok(clReleaseEvent(event));
}

static ucontext_t scheduler, coroutine;

static void suspend_under_write(void) {
    int value = 1;
    upload(&value, NULL);
    swapcontext(&coroutine, &scheduler);
}

int main(void) {
    set_up();
    int value = 1;
    upload(&value, NULL);
    for (int i = 0; i < 3; i++) upload_and_wait(i);

    char stack[1 << 20]; /* the coroutine's frames lie inside this one */
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    coroutine.uc_link = &scheduler;
    makecontext(&coroutine, suspend_under_write, 0);
    swapcontext(&scheduler, &coroutine);
    launch(queue, NULL);
    ok(clFinish(queue));
    swapcontext(&scheduler, &coroutine);
    tear_down();
}
