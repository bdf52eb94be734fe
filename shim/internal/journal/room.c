/* Finding room in the ring: waking the follower, waiting for it, and doing without it. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "../base/file.h"
#include "../base/lock.h"
#include "../base/system.h"
#include "follower.h"
#include "holes.h"

enum {
    DOORBELLS_PER_LAP = 8,
    PATIENCE_MS = 200, /* with a follower that frees nothing */
    STUCK_MS = 20000,  /* with a ring that nothing can free */
};

RESET_BY_FORK static struct lock spill_lock;

/* The follower's position plus 1, when it last made a writer wait in vain. */
RESET_BY_FORK static uint64_t stalled_at;

/* The position from which a writer is to wake the follower again. */
RESET_BY_FORK static uint64_t next_doorbell;

/* The end of the whole records that start at a position, to half a lap at most. */
static uint64_t sealed_until(uint64_t from) {
    uint64_t at = from;
    for (uint64_t length; at - from < trace.ring_mask / 2 && (length = sealed_length(at));) at += length;
    return at;
}

static bool write_words(const char *path, uint64_t from, uint64_t to) {
    if ((to - from) * 8 > file_size_limit()) {
        errno = EFBIG;
        return false;
    }
    int fd = file_open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW);
    if (fd < 0) return false;
    uint64_t start = from & trace.ring_mask, before_wrap = trace.ring_mask + 1 - start;
    if (before_wrap > to - from) before_wrap = to - from;
    bool written = file_write(fd, trace.ring + start, before_wrap * 8) &&
                   file_write(fd, trace.ring, (to - from - before_wrap) * 8);
    file_close(fd);
    return written;
}

/* Moves the ring's oldest records into a file, where any reader finds them. */
static void spill(uint64_t from) {
    struct header *header = trace.header;
    uint64_t to = sealed_until(from), followed = PEEK(header->followed);
    if (to == from) return;
    if (to > followed + TRACE_SPILL_LIMIT) {
        trace_lose(LOST_LIMIT, 0);
        return;
    }
    static char draft[PATH_MAX], path[PATH_MAX];
    if (!make_path(draft, "%s/.spill", trace.folder) ||
        !make_path(path, "%s/" TRACE_SPILL_PREFIX "%016lx-%016lx.program", trace.folder, (unsigned long)from,
                   (unsigned long)to) ||
        !write_words(draft, from, to) || rename(draft, path) != 0) {
        int cause = errno;
        unlink(draft);
        trace_lose(LOST_SPILL, cause);
        return;
    }
    stalled_at = followed + 1;
    /* If the follower woke and freed these records meanwhile, the copy may be torn, and isn't needed. */
    if (!__atomic_compare_exchange_n(&header->tail, &from, to, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)) unlink(path);
}

static bool worth_waiting(void) { return follower_expected() && stalled_at != PEEK(trace.header->followed) + 1; }

/* A ring that has yet to grow must not wrap. */
uint64_t journal_room_until(void) {
    uint64_t words = PEEK(trace.header->ring_words);
    if (words == TRACE_FIRST_RING_WORDS) return words;
    __atomic_store_n(&trace.ring_mask, words - 1, __ATOMIC_RELAXED);
    return PEEK(trace.header->tail) + words;
}

static void make_room_alone(uint64_t limit) {
    if (limit == TRACE_FIRST_RING_WORDS) trace_grow_ring();
    else spill(limit - (trace.ring_mask + 1));
}

/* Says how far threads may now write, and waits if the follower has given those blocks back to the file system.
 * internal/trace/journal/trim.go is the other side. Returns false if recording has stopped. */
static bool claim_blocks(uint64_t until) {
    struct header *header = trace.header;
    uint64_t granted = PEEK(header->granted);
    while (!__atomic_compare_exchange_n(&header->granted, &granted, until > granted ? until : granted, false,
                                        __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
        continue;
    if (!__atomic_load_n(&header->trimmed, __ATOMIC_SEQ_CST)) return true;
    follower_ring();
    for (uint64_t since = now_ms(); PEEK(header->trimmed) && PEEK(trace.epoch); nap(50)) {
        uint64_t waited = now_ms() - since;
        lock(&spill_lock);
        if (PEEK(header->trimmed) == TRACE_TRIM_DONE && (waited > PATIENCE_MS || !follower_expected())) {
            if (trace_allocate_ring(header->ring_words)) PUBLISH(header->trimmed, 0);
            else trace_lose(LOST_SPILL, errno);
        }
        unlock(&spill_lock);
        if (waited > STUCK_MS) trace_lose(LOST_STUCK, ETIMEDOUT);
    }
    return PEEK(trace.epoch);
}

/* Waits until the ring has room up to a position. Returns false if recording has stopped.
 *
 * Writers come here now and then even when there is room, because `writable` is raised a step at a time. That is also
 * when the follower is woken, so the fast path needs no second test. */
static bool make_room(uint64_t end) {
    int saved = errno;
    uint64_t limit = journal_room_until(), since = now_ms();
    uint64_t stretch = (trace.ring_mask + 1) / DOORBELLS_PER_LAP;
    uint64_t next = end + (stretch < TRACE_GRANT_WORDS ? stretch : TRACE_GRANT_WORDS);
    if (!claim_blocks(next)) {
        errno = saved;
        return false;
    }
    if (end > limit || end >= __atomic_load_n(&next_doorbell, __ATOMIC_RELAXED)) {
        __atomic_store_n(&next_doorbell, end + stretch, __ATOMIC_RELAXED);
        follower_ring();
    }
    while (end > limit && PEEK(trace.epoch)) {
        uint64_t waited = now_ms() - since;
        lock(&spill_lock);
        if (journal_room_until() == limit && PEEK(trace.epoch) && (waited > PATIENCE_MS || !worth_waiting()))
            make_room_alone(limit);
        unlock(&spill_lock);
        uint64_t latest = journal_room_until();
        if (latest != limit) {
            limit = latest;
            since = now_ms();
        } else if (waited > holes_patience_ms() && holes_fill(PEEK(trace.header->tail), limit, false)) {
            follower_ring();
            since = now_ms();
        } else if (waited > STUCK_MS) {
            trace_lose(LOST_STUCK, ETIMEDOUT);
        } else {
            nap(50);
        }
    }
    if (end <= limit) PUBLISH(trace.writable, next < limit ? next : limit);
    errno = saved;
    return end <= limit;
}

uint64_t journal_reserve_slowly(uint64_t at, uint64_t length) {
    for (; at >= VIEW_CLOSED; at = view_add(length))
        if (!view_join()) return NO_PLACE;
    if (at + length <= PEEK(trace.writable)) return at;
    view_consider(at);
    return make_room(at + length) ? at : NO_PLACE;
}
