/* When the driver really destroys a memory object. That is later than its last release if a command still needs it.
 * A destructor callback tells, and is set only on the objects that could add up to much memory. */
#ifndef CLTRACE_QUEUED_H
#define CLTRACE_QUEUED_H

#include "enter.h"

#pragma GCC visibility push(hidden)

enum { WORTH_WATCHING_BYTES = 256 << 10 };

/* The commands that this thread has enqueued since it last waited for any. */
extern THREAD_LOCAL uint32_t commands_since_wait;

void watch_destruction(const struct call *call, word handle, uint64_t bytes);

/* A small object matters only behind many commands. */
HOT bool is_worth_watching(uint64_t bytes) {
    return bytes * (commands_since_wait + UINT64_C(1)) >= WORTH_WATCHING_BYTES;
}

/* Call this after a creation has been recorded. */
HOT void consider_watching(const struct call *call, word handle, uint64_t bytes) {
    if (UNLIKELY(is_worth_watching(bytes))) watch_destruction(call, handle, bytes);
}

#pragma GCC visibility pop
#endif
