/* The records of a retain or a release, which count.c and shortcut.h share. */
#ifndef CLTRACE_COUNT_H
#define CLTRACE_COUNT_H

#include "uses.h"

#pragma GCC visibility push(hidden)

/* A retain also shows its handle in the slot, in case the process dies in it. */
HOT void record_count(struct writer *writer, bool is_retain, enum kind kind, word handle, uint64_t site) {
    if (is_retain) __atomic_store_n(&writer->slot->retaining, handle, __ATOMIC_RELAXED);
    else note_release(kind, handle);
    journal_append(writer, is_retain ? RECORD_RETAIN : RECORD_RELEASE, FIELDS(retain, handle, site));
}

HOT void end_retain(struct writer *writer) {
    if (writer_has_slot(writer)) __atomic_store_n(&writer->slot->retaining, 0, __ATOMIC_RELAXED);
}

/* Takes back a retain, a release or a free that has failed with a status. */
void record_refusal(struct thread *thread, const struct route *route, uint64_t site, word handle, word status);

#pragma GCC visibility pop
#endif
