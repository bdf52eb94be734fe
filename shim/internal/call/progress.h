/* What a command depends on, and what the program learns of its progress. From these the follower knows which commands
 * are pending. The driver is never asked: what it has done is luck, and what the program knows is not. */
#ifndef CLTRACE_PROGRESS_H
#define CLTRACE_PROGRESS_H

#include "enter.h"

#pragma GCC visibility push(hidden)

enum { CL_COMPLETE = 0, CL_RUNNING = 1 };

/* Whether the program has made an out-of-order queue. */
extern bool has_unordered_queue;

/* Records a command that the driver has taken. */
void record_command(const struct call *call, word queue, word event, uint64_t when);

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
