#include "checkers.h"

extern void __tsan_ignore_thread_begin(void) __attribute__((weak));
extern void __tsan_ignore_thread_end(void) __attribute__((weak));
extern void __tsan_acquire(void *) __attribute__((weak));
extern void __tsan_release(void *) __attribute__((weak));
extern void __lsan_register_root_region(const void *, size_t) __attribute__((weak));

/* From valgrind.h and helgrind.h, whose numbers never change. DRD takes Helgrind's too. */
enum { IS_RUNNING = 0x1001, CHANGE_ERROR_DISABLEMENT = 0x1801, MAKE_UNTRACKED = ('H' << 24 | 'G' << 16) + 256 + 39 };

/* Valgrind recognises this run of instructions, which has no effect on a real processor and answers 0. */
static uintptr_t ask_valgrind(uintptr_t request, uintptr_t first, uintptr_t second) {
    volatile uintptr_t words[6] = {request, first, second};
    uintptr_t answer = 0;
#if defined(__x86_64__)
    __asm__ volatile("rolq $3, %%rdi; rolq $13, %%rdi; rolq $61, %%rdi; rolq $51, %%rdi; xchgq %%rbx, %%rbx"
                     : "+d"(answer)
                     : "a"(words)
                     : "cc", "memory");
#else
    __asm__ volatile("mov x3, %0; mov x4, %1;"
                     "ror x12, x12, #3; ror x12, x12, #13; ror x12, x12, #51; ror x12, x12, #61; orr x10, x10, x10;"
                     "mov %0, x3"
                     : "+r"(answer)
                     : "r"(words)
                     : "x3", "x4", "memory");
#endif
    return answer;
}

bool valgrind_may_run = true;

void valgrind_mute(int change) { ask_valgrind(CHANGE_ERROR_DISABLEMENT, (uintptr_t)change, 0); }

void checkers_ignore_begin(void) {
    checkers_look_away();
    if (__tsan_ignore_thread_begin) __tsan_ignore_thread_begin();
}

void checkers_ignore_end(void) {
    if (__tsan_ignore_thread_end) __tsan_ignore_thread_end();
    checkers_look_back();
}

void checkers_hand_over(void *object) {
    if (__tsan_release) __tsan_release(object);
}

void checkers_take_over(void *object) {
    if (__tsan_acquire) __tsan_acquire(object);
}

void checkers_shared(const void *start, size_t bytes) { ask_valgrind(MAKE_UNTRACKED, (uintptr_t)start, bytes); }

void checkers_holds_pointers(const void *start, size_t bytes) {
    if (__lsan_register_root_region) __lsan_register_root_region(start, bytes);
}

/* A program's own definition wins. */
EXPORT const char *__asan_default_options(void) { return ASAN_ANY_LINK_ORDER; }

__attribute__((constructor)) static void look_for_valgrind(void) {
    valgrind_may_run = ask_valgrind(IS_RUNNING, 0, 0);
    checkers_shared(__ehdr_start, (size_t)(_end - __ehdr_start));
}
