/* Memory, time, threads and waiting. */
#ifndef CLTRACE_SYSTEM_H
#define CLTRACE_SYSTEM_H

#include <time.h>

#include "base.h"

#pragma GCC visibility push(hidden)

/* Zeroed pages, or NULL. The shim stays off the program's heap, where its sanitizers and allocators would see it. */
void *allocate(size_t bytes);
void deallocate(void *pages, size_t bytes);

/* For a table, all of which will be touched. It saves a fault for each page, or two where one is read first. */
void *allocate_resident(size_t bytes);

/* Replaces pages with zeroed ones, even while threads use them. Returns false if it cannot. */
bool make_blank(void *pages, size_t bytes);

/* Under --scan, what `allocate` has handed out, so that the scan does not take it for the program's memory. */
enum { MAX_ALLOCATIONS = 1 << 14 };
extern struct allocation {
    uintptr_t start, bytes; /* an entry that starts at 0 is free */
} allocations[MAX_ALLOCATIONS];

/* The C library's own clock_gettime, once system_find_clock has run. A preload may stop the program's, or speed it up.
 */
extern int (*read_clock)(clockid_t clock, struct timespec *out);
void system_find_clock(void);

/* The coarse clock ticks every few milliseconds, and costs a quarter of the exact one. */
static inline uint64_t now_ms(void) {
    struct timespec now;
    read_clock(CLOCK_MONOTONIC_COARSE, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint32_t)now.tv_nsec / 1000000;
}

/* Nanoseconds since 1970. */
uint64_t date_ns(void);

/* The kernel's ids of the calling thread, and of its effective user. */
long own_thread_id(void);
unsigned own_user_id(void);

void nap(unsigned microseconds);
void futex_wait(int *address, int while_value, unsigned milliseconds);

/* Returns how many waiters were woken, or -1. */
long futex_wake(void *address);

/* Wakes nobody. */
bool futex_has_waiter(void *address);

#pragma GCC visibility pop
#endif
