/* Calls from below a large frame that it never fills, and from more stacks than a thread's cache holds. It leaks if it
 * is given an argument. */
#include "case.h"

static volatile int not_a_tail_call;

__attribute__((noinline)) static void wide(void) {
    volatile char unfilled[20000];
    unfilled[0] = 0;
    churn(NULL, 1);
    not_a_tail_call = unfilled[0];
}

/* The stacks differ in their depths and in the places of their return addresses. */
__attribute__((noinline)) static void branch(unsigned path) {
    volatile char unfilled[1 + path % 3 * 16];
    unfilled[0] = 0;
    if (path < 2) churn(NULL, 1);
    else if (path & 1) branch(path >> 1), not_a_tail_call = 1;
    else branch(path >> 1), not_a_tail_call = unfilled[0];
}

int main(int argc, char **argv) {
    (void)argv;
    wide();
    for (unsigned i = 0; i < 2 * 1024; i++) branch(i % 1024);
    return argc > 1 && !new_buffer(NULL, 1);
}
