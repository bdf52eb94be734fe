/* Appending records to the ring. internal/trace/record describes the seal, and internal/trace/journal is the reading
 * side. */
#ifndef CLTRACE_JOURNAL_H
#define CLTRACE_JOURNAL_H

#include <errno.h>

#include "views.h"

#pragma GCC visibility push(hidden)

/* What one thread needs to append records. */
struct writer {
    uint64_t id;          /* the thread's, shifted as in a record's `when` */
    uint32_t first_epoch; /* of the trace that the slot belongs to */
    struct slot *slot;
    struct slot private_slot; /* for when the journal has none left */
};

/* False for a writer that a forked child has inherited. It points into the parent's journal, which is not mapped. */
HOT bool writer_has_slot(const struct writer *writer) {
    return LIKELY(writer->first_epoch == __atomic_load_n(&trace.first_epoch, __ATOMIC_RELAXED));
}

/* False for that one too, and once recording has stopped. */
HOT bool writer_is_recording(const struct writer *writer) {
    return LIKELY(writer->first_epoch == __atomic_load_n(&trace.recording, __ATOMIC_RELAXED));
}

enum { PREFETCH_WORDS = 128 };

static inline uint64_t *ring_word(uint64_t at) { return &trace.ring[at & trace.ring_mask]; }

static inline uint64_t sum_start(uint64_t at, uint64_t label) { return at << TRACE_LABEL_BITS | label; }
static inline uint64_t sum_add(uint64_t sum, uint64_t word) { return (sum << 11 | sum >> 53) + word; }
static inline uint64_t sum_seal(uint64_t sum, uint64_t label) {
    return (sum ^ sum >> 32) * TRACE_MIXER >> TRACE_LABEL_BITS << TRACE_LABEL_BITS | label;
}

/* For plain x86-64 the builtin only fetches to read, although every such processor accepts this. */
static inline void prefetch_to_write(const uint64_t *word) {
#ifdef __x86_64__
    __asm__("prefetchw %0" : : "m"(*word));
#else
    __builtin_prefetch(word, 1);
#endif
}

/* The position up to which the ring has room. */
uint64_t journal_room_until(void);

/* The most that a record's tail can hold. */
enum { MAX_TAIL_BYTES = (TRACE_MAX_WORDS - 8) * 8 };

/* Appends a record whose tail is two pieces, either of which may be empty. Together they fit MAX_TAIL_BYTES. */
void journal_append_long(struct writer *writer, enum record_type type, const uint64_t *fields, size_t count,
                         const void *first, size_t first_bytes, const void *second, size_t second_bytes);

#define NO_PLACE UINT64_MAX

/* Finishes journal_reserve when the view has been closed, or the position is not known to be free. */
uint64_t journal_reserve_slowly(uint64_t at, uint64_t length);

/* Takes a record's position. Returns false if recording has stopped. */
HOT bool journal_reserve(uint64_t length, uint64_t *at) {
    *at = view_add(length);
    if (LIKELY(*at + length <= PEEK(trace.writable))) return true;
    return (*at = journal_reserve_slowly(*at, length)) != NO_PLACE;
}

/* Gives up on the trace if a record was finished after its position had been taken for a hole. */
HOT void journal_check_in_time(uint64_t at) {
    SIGNAL_FENCE();
    if (UNLIKELY(at < PEEK(trace.filled_until))) trace_lose(LOST_STUCK, ETIMEDOUT);
}

enum { MAX_SHORT_FIELDS = 16 };

/* Appends a record of a few words. The rare cases are left to journal_append_long: a signal handler that has
 * interrupted another record, and a thread with a private slot. */
HOT void journal_append(struct writer *writer, enum record_type type, const uint64_t *fields, size_t count) {
    if (!writer_is_recording(writer)) return;
    struct slot *slot = writer->slot;
    if (UNLIKELY(__atomic_load_n(&slot->writing, __ATOMIC_RELAXED))) {
        uint64_t copy[MAX_SHORT_FIELDS]; /* so that the fields can otherwise stay in registers */
#pragma GCC unroll 16
        for (size_t i = 0; i < count; i++) copy[i] = fields[i];
        journal_append_long(writer, type, copy, count, NULL, 0, NULL, 0);
        return;
    }
    uint64_t length = count + 1, at;
    __atomic_store_n(&slot->writing, length, __ATOMIC_RELAXED);
    if (UNLIKELY(!journal_reserve(length, &at))) return;
    uint64_t *seal = ring_word(at); /* only now, because the ring may just have grown */
    /* The driver's next lock would otherwise wait for our stores to fetch their cache line. */
    prefetch_to_write(seal + PREFETCH_WORDS);
    if (LIKELY((at & trace.ring_mask) + count <= trace.ring_mask)) {
#pragma GCC unroll 16
        for (size_t i = 0; i < count; i++) seal[1 + i] = fields[i];
    } else {
#pragma GCC unroll 16
        for (size_t i = 0; i < count; i++) *ring_word(at + 1 + i) = fields[i];
    }
    uint64_t label = length << TRACE_LENGTH_SHIFT | type, sum = sum_start(at, label);
#pragma GCC unroll 16
    for (size_t i = 0; i < count; i++) sum = sum_add(sum, fields[i]);
    PUBLISH(*seal, sum_seal(sum, label));
    PUBLISH(slot->writing, 0);
    journal_check_in_time(at);
}

/* A record's fields, as the pointer and count that the functions here take. */
#define FIELDS(name, ...)                                 \
    (union {                                              \
        struct record_##name named;                       \
        uint64_t words[sizeof(struct record_##name) / 8]; \
    }){.named = {__VA_ARGS__}}                            \
        .words,                                           \
        sizeof(struct record_##name) / 8

/* Appends a detail, cut to MAX_TAIL_BYTES. */
void journal_detail(struct writer *writer, uint64_t handle, enum record_key key, const void *value, size_t bytes);

#pragma GCC visibility pop
#endif
