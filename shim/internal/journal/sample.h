/* Recording the process's memory. The follower reads it, because the program may have forbidden itself to open files.
 * internal/follow/dispatcher.go and measure.go are the other side. */
#ifndef CLTRACE_SAMPLE_H
#define CLTRACE_SAMPLE_H

#include "../base/system.h"
#include "journal.h"

#pragma GCC visibility push(hidden)

/* Records the follower's latest sample, which was due at a time, unless another thread has just done so. */
void memory_sample(struct writer *writer, uint64_t elapsed, uint64_t due);

/* The time and the thread, for a record's `when`. Now and then it also records a sample. */
HOT uint64_t journal_when(struct writer *writer) {
    uint64_t elapsed = now_ms() - trace.started_ms, due = __atomic_load_n(&trace.next_sample_ms, __ATOMIC_RELAXED);
    if (UNLIKELY(elapsed >= due)) memory_sample(writer, elapsed, due);
    return elapsed | writer->id;
}

/* Whether memory is to be measured around each call. The follower asks for short rounds of that, and only in a process
 * whose memory climbs with no objects to explain it. */
extern bool memory_is_measured;

/* Has the follower read the process's memory now, and records that. It does nothing outside a round. */
void memory_measure(struct writer *writer, uint64_t site, enum record_edge edge);

#pragma GCC visibility pop
#endif
