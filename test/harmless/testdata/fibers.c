/* Many fibers call through one of two functions, from below a frame of several pages, and leak a buffer each. */
#include "case.h"

#include <sys/mman.h>
#include <ucontext.h>

enum { FIBERS = 100, FIBER_BYTES = 1 << 16 };

static volatile int not_a_tail_call;

__attribute__((noinline)) static void leak(size_t size) {
    volatile char pages[10000];
    pages[0] = 0;
    need(clCreateBuffer(NULL, 0, size, NULL, NULL));
    not_a_tail_call = pages[0];
}

static void odd(void) { leak(1), not_a_tail_call = 1; }
static void even(void) { leak(2), not_a_tail_call = 2; }

int main(void) {
    for (int i = 0; i < FIBERS; i++) {
        static ucontext_t fiber, back;
        char *stack = mmap(NULL, FIBER_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        need(stack != MAP_FAILED && getcontext(&fiber) == 0);
        fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = FIBER_BYTES - 64 * i};
        fiber.uc_link = &back;
        makecontext(&fiber, i % 2 ? odd : even, 0);
        need(swapcontext(&back, &fiber) == 0 && mprotect(stack, FIBER_BYTES, PROT_NONE) == 0);
    }
    return 0;
}
