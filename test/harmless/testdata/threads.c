/* Rounds of short-lived threads, each with buffers of its own. They are detached, so nothing orders the threads of one
 * round before those of the next. With an argument, it also calls from a fiber. */
#include "case.h"

#include <ucontext.h>

enum { ROUNDS = 4, THREADS = 4, FIBER_BYTES = 1 << 16 };

static int running;

static void make_calls(void) { churn(NULL, 400); }

static void *work(void *unused) {
    make_calls();
    __atomic_sub_fetch(&running, 1, __ATOMIC_RELAXED);
    return unused;
}

static void run_fiber(void) {
    ucontext_t fiber, back;
    need(getcontext(&fiber) == 0);
    fiber.uc_stack = (stack_t){.ss_sp = malloc(FIBER_BYTES), .ss_size = FIBER_BYTES};
    fiber.uc_link = &back;
    makecontext(&fiber, make_calls, 0);
    need(swapcontext(&back, &fiber) == 0);
    free(fiber.uc_stack.ss_sp);
}

int main(int argc, char **argv) {
    (void)argv;
    for (int round = 0; round < ROUNDS; round++) {
        __atomic_add_fetch(&running, THREADS, __ATOMIC_RELAXED);
        for (int i = 0; i < THREADS; i++) {
            pthread_t thread;
            need(pthread_create(&thread, NULL, work, NULL) == 0 && pthread_detach(thread) == 0);
        }
        while (__atomic_add_fetch(&running, 0, __ATOMIC_RELAXED)) usleep(1000);
        usleep(10000);
    }
    if (argc > 1) run_fiber();
    return 0;
}
