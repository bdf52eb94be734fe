/* Keeps Valgrind and the sanitizers from blaming the program for what the shim does. They do not know its locks, and
 * they take the words that it reads from a stack for data. With no such tool these functions do nothing. */
#ifndef CLTRACE_CHECKERS_H
#define CLTRACE_CHECKERS_H

#include "base.h"

#pragma GCC visibility push(hidden)

/* AddressSanitizer refuses to start behind a preload without this option. */
#define ASAN_ANY_LINK_ORDER "verify_asan_link_order=0"

/* True unless the library's constructor has found that Valgrind is absent. */
extern bool valgrind_may_run;

/* Changes by 1 or -1 the number of reasons for Valgrind to report nothing on this thread. */
void valgrind_mute(int change);

/* Valgrind reports nothing on this thread between these two. They nest. */
static inline void checkers_look_away(void) {
    if (UNLIKELY(valgrind_may_run)) valgrind_mute(1);
}

static inline void checkers_look_back(void) {
    if (UNLIKELY(valgrind_may_run)) valgrind_mute(-1);
}

/* The same, and ThreadSanitizer ignores the thread's accesses too. It ends a program that leaves out the second, so
 * signals must be blocked. */
void checkers_ignore_begin(void);
void checkers_ignore_end(void);

/* Says that one thread has finished with something, and that another now takes it over. */
void checkers_hand_over(void *object);
void checkers_take_over(void *object);

/* Says that threads share this memory by atomic operations, which Helgrind and DRD cannot follow. */
void checkers_shared(const void *start, size_t bytes);

/* Says that this mapped memory holds pointers to the heap, for LeakSanitizer. */
void checkers_holds_pointers(const void *start, size_t bytes);

#pragma GCC visibility pop
#endif
