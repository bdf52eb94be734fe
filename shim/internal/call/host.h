/* The program's own memory that OpenCL goes on using after a call has returned: that of a transfer that does not block,
 * and that under a CL_MEM_USE_HOST_PTR object. Its death is recorded, and the follower says whether it came too soon.
 */
#ifndef CLTRACE_HOST_H
#define CLTRACE_HOST_H

#include "enter.h"

#pragma GCC visibility push(hidden)

/* An entry in the tail of an `enqueued` record. */
struct item {
    uint64_t value, sort; /* an enum record_item, and above it the bytes */
};

static inline struct item item_of(word value, enum record_item sort, uint64_t bytes) {
    return (struct item){value, sort | bytes << TRACE_BYTES_SHIFT};
}

/* Watches the source and the target of a command that has been enqueued and does not block. Returns the end of the
 * items that it has written, which are two at most. */
struct item *watch_transfer(const struct call *call, word queue, struct item *out);

/* Records a hash of the source of a command that has been enqueued, unless that is of no use or may not be read. */
void record_digest(const struct call *call);

/* Call these after a creation has been recorded. */
void watch_host_object(const struct call *call, word handle);
void host_note_block(word start, uint64_t bytes);

void record_returns(const struct call *call);

/* Records the locals whose functions have returned. Call it before the program can learn that a command is complete. */
HOT void check_locals(const struct call *call) {
    if (UNLIKELY(call->thread->locals)) record_returns(call);
}

#pragma GCC visibility pop
#endif
