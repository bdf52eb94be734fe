/* What a command depends on, and what the program learns of its progress. From these the follower knows which commands
 * are pending. The driver is never asked: what it has done is luck, and what the program knows is not. */
#ifndef CLTRACE_PROGRESS_H
#define CLTRACE_PROGRESS_H

#include "../watch/starts.h"
#include "host.h"

#pragma GCC visibility push(hidden)

enum { CL_COMPLETE = 0, CL_RUNNING = 1 };

/* Whether the program has made an out-of-order queue. */
extern bool has_unordered_queue;

/* Records a command that the driver has taken. */
void record_command(const struct call *call, word queue, word event, uint64_t when);

/* Transfers and copies have two items, and a record of a fixed length is written much faster. */
HOT void append_with_two_items(struct writer *writer, struct record_enqueued e, const struct item items[2]) {
    const uint64_t words[] = {e.queue,  e.site,         e.event,       e.kernel,       e.when,
                              e.traits, items[0].value, items[0].sort, items[1].value, items[1].sort};
    journal_append(writer, RECORD_ENQUEUED, words, sizeof words / sizeof *words);
}

/* The thread's latest command, disguised, and the version that the table of starts had then. */
extern THREAD_LOCAL struct latest_command {
    uintptr_t event, queue;
    uint64_t version;
} latest_command;

HOT void note_latest_command(word queue, word event) {
    if (starts_are_empty()) return;
    latest_command = (struct latest_command){disguise(event), disguise(queue), PEEK(starts.version)};
}

/* Call this when a wait for a queue or an event has returned. It stops watching what that has plainly ended. */
void note_waited(word handle);

/* Records that the program has been told a status, or has had a callback. */
enum { ANY_COMMAND = 0 };
void record_learned(struct thread *thread, word handle, int32_t status);

/* We can't tell which commands a failure has ended. */
static inline void record_failed_wait(const struct call *call) {
    record_learned(call->thread, ANY_COMMAND, CL_COMPLETE);
}

static inline bool asks_for_progress(const struct call *call) {
    enum { CL_EVENT_COMMAND_EXECUTION_STATUS = 0x11d3 };
    return call->row->id == CALL_clGetEventProfilingInfo ||
           (call->row->id == CALL_clGetEventInfo && (uint32_t)ARG(call, WHAT) == CL_EVENT_COMMAND_EXECUTION_STATUS);
}

/* Forwards such a query, which has begun, and records what its answer tells. */
word query_progress(const struct call *call);

#pragma GCC visibility pop
#endif
