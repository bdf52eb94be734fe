/* The steps of an enqueue that its handler and its shortcut share. */
#ifndef CLTRACE_ENQUEUE_H
#define CLTRACE_ENQUEUE_H

#include "../base/checkers.h"
#include "enter.h"

#pragma GCC visibility push(hidden)

/* Shows in the thread's slot what a call may wait for, in case it never returns. */
HOT void show_awaited(struct thread *thread, uint64_t site, word first, word second, word third) {
    struct slot *slot = thread->writer.slot;
    __atomic_store_n(&slot->awaited[0], first, __ATOMIC_RELAXED);
    __atomic_store_n(&slot->awaited[1], second, __ATOMIC_RELAXED);
    __atomic_store_n(&slot->awaited[2], third, __ATOMIC_RELAXED);
    __atomic_store_n(&slot->waiter, site, __ATOMIC_RELAXED);
}

/* What the program's variable for a command's event holds, or 0 if it gave none. */
HOT word event_in(word variable) { return variable ? *(const word *)variable : 0; }

/* The variable may never have been written, and Valgrind would blame the program for our look at it. */
HOT void record_overwritten(struct writer *writer, uint64_t site, word before, word event) {
    if (!valgrind_may_run && before && before != event)
        journal_append(writer, RECORD_OVERWRITTEN, FIELDS(overwritten, before, site));
}

/* Records a command that has failed. `before` is what the variable for its event held. */
void record_failed_command(const struct call *call, int32_t status, word before);

#pragma GCC visibility pop
#endif
