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

/* Whether any memory has been watched for its free yet. */
extern bool watches_frees;

/* Whether starts_add is all that it takes to watch a transfer's memory: it is no local, and the thread has had none. */
HOT bool needs_only_start(word start) {
    const struct thread *thread = this_thread;
    uintptr_t frame = (uintptr_t)__builtin_frame_address(0);
    return thread && !thread->locals && PEEK(watches_frees) && start - frame >= thread->cache.bounds.high - frame;
}

enum { WRITE_SITE_BITS = 12 };
extern uint32_t writes_by_site[1 << WRITE_SITE_BITS];

/* A hash costs more than all the rest of a write's records, and a loop that changes its source does so from the start.
 * So after a site's first 1,024 writes that don't block, only 64 of each 1,024 are hashed. Threads may lose each
 * other's counts. */
HOT bool digest_is_due(uint64_t site) {
    enum { ROUND = 1024, BURST = 64 };
    uint32_t *count = &writes_by_site[site * HASH_MULTIPLIER >> (64 - WRITE_SITE_BITS)], before = PEEK(*count);
    PUBLISH(*count, before + 1);
    return before < ROUND || before % ROUND < BURST;
}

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
