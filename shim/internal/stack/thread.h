/* What the shim keeps for each of the program's threads. */
#ifndef CLTRACE_THREAD_H
#define CLTRACE_THREAD_H

#include "../journal/journal.h"
#include "../script/script.h"
#include "../unwind/cache.h"

#pragma GCC visibility push(hidden)

/* This is too large for thread-local storage, which comes out of small threads' stacks. */
struct thread {
    uint32_t epoch;
    /* While a stack is being found, the caller's stack pointer. A signal handler must then leave the cache, the readers
     * and the buffers below alone, and uses those of `for_handlers`. */
    uintptr_t finding;
    struct writer writer;
    struct locals *locals; /* see watch/locals.h. It is NULL until a transfer has had one */
    struct stack_cache cache;
    struct thread *for_handlers, *next_spare;
    struct script_reader python, java;
    struct walk walk;
    struct script_frame script[SCRIPT_MAX_FRAMES];
    uint64_t frames[UNWIND_MAX_FRAMES + SCRIPT_MAX_FRAMES];
    char answer[16 << 10]; /* from a query */
};

extern THREAD_LOCAL struct thread *this_thread;

struct thread *thread_prepare(void);

/* The calling thread's state, or NULL if calls are not being recorded. The first call opens the trace. */
static inline struct thread *recording_thread(void) {
    struct thread *thread = this_thread;
    return LIKELY(thread && thread->epoch == __atomic_load_n(&trace.epoch, __ATOMIC_RELAXED)) ? thread
                                                                                              : thread_prepare();
}

/* The second state of a thread whose first is in use, or NULL if there is no memory. Signals must be blocked. */
struct thread *thread_for_handler(struct thread *thread);

/* Takes the first state back if the call that was using it has been left for good, by a jump out of a signal handler.
 * `sp` is the caller's stack pointer. Signals must be blocked. */
bool thread_recover(struct thread *thread, struct thread *second, uintptr_t sp);

#pragma GCC visibility pop
#endif
