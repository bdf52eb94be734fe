/* Fibers begin a call on the main thread, which has recorded alone for long. They yield inside it, and end it on a
 * second thread while the first goes on recording. It needs PoCL's basic device, which runs a native kernel inside its
 * enqueue. Nothing leaks. */
#include "case.h"
#include "views.h"

#include <ucontext.h>

enum { FIBERS = 500, FIBER_BYTES = 128 << 10 };

static struct fiber {
    ucontext_t state;
    cl_command_queue queue;
    cl_event event;
} fibers[FIBERS], *starting;

static ucontext_t first_thread, second_thread;
static int have_ended;

static void yield(void *unused) {
    (void)unused;
    swapcontext(&starting->state, &first_thread);
}

static void enqueue(void) {
    struct fiber *self = starting;
    ok(clEnqueueNativeKernel(self->queue, yield, &self, sizeof self, 0, NULL, NULL, 0, NULL, &self->event));
    setcontext(&second_thread);
}

static void start(struct fiber *fiber) {
    getcontext(&fiber->state);
    fiber->state.uc_stack = (stack_t){.ss_sp = malloc(FIBER_BYTES), .ss_size = FIBER_BYTES};
    makecontext(&fiber->state, enqueue, 0);
    starting = fiber;
    swapcontext(&first_thread, &fiber->state);
}

static void *end_all(void *unused) {
    usleep(2000); /* so that the first thread is at full speed */
    for (int i = 0; i < FIBERS; i++) swapcontext(&second_thread, &fibers[i].state);
    __atomic_store_n(&have_ended, 1, __ATOMIC_RELEASE);
    return unused;
}

int main(void) {
    cl_context context = new_context();
    for (int i = 0; i < FIBERS; i++) fibers[i].queue = new_queue(context);
    churn(context, 100000);
    for (int i = 0; i < FIBERS; i++) start(&fibers[i]);

    int views = journal_mappings();
    pthread_t second;
    need(pthread_create(&second, NULL, end_all, NULL) == 0);
    while (!__atomic_load_n(&have_ended, __ATOMIC_ACQUIRE)) {
        ok(clRetainContext(context));
        ok(clReleaseContext(context));
    }
    need(pthread_join(second, NULL) == 0);
    need(journal_mappings() < views); /* the second thread has closed the first one's, whether or not they met */

    for (int i = 0; i < FIBERS; i++) {
        ok(clReleaseEvent(fibers[i].event));
        ok(clReleaseCommandQueue(fibers[i].queue));
    }
    ok(clReleaseContext(context));
}
