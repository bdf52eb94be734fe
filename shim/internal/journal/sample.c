#include "sample.h"

#include "../base/heap.h"
#include "follower.h"

enum { SAMPLE_EVERY_MS = 50, MAX_MISSED_SAMPLES = 3, PATIENCE_MS = 500, LONG_PAUSE_MS = 1000 };

RESET_BY_FORK bool memory_is_measured;

/* A signal handler may make a call while its thread holds the allocator's lock here. */
static THREAD_LOCAL bool is_measuring;

/* Samples are the clock of the rule for memory. A few missed ones are made up for, so that slow calls count as time
 * and idle hours don't. */
void memory_sample(struct writer *writer, uint64_t elapsed, uint64_t due) {
    if (!__atomic_compare_exchange_n(&trace.next_sample_ms, &due, elapsed + SAMPLE_EVERY_MS, false, __ATOMIC_RELAXED,
                                     __ATOMIC_RELAXED) ||
        !PEEK(trace.epoch))
        return;
    const struct header *header = trace.header;
    uint64_t resident = PEEK(header->resident), device = PEEK(header->device);
    uint64_t missed = (elapsed - due) / SAMPLE_EVERY_MS;
    if (elapsed - due >= LONG_PAUSE_MS) follower_ring(); /* it looks at an idle process ever more seldom */
    if (device) journal_append(writer, RECORD_DEVICE_MEMORY, FIELDS(device_memory, device));
    for (uint64_t i = 0; resident && i <= missed && i <= MAX_MISSED_SAMPLES; i++)
        journal_append(writer, RECORD_RESIDENT, FIELDS(resident, resident, elapsed | writer->id));
    if (PEEK(header->round)) PUBLISH(memory_is_measured, true);
}

/* Returns false if the round has ended. A follower that does not answer has it ended here. */
static bool await_reading(struct header *header, uint64_t thread) {
    PUBLISH(header->reading_for, thread);
    uint64_t ticket = __atomic_add_fetch(&header->readings_asked, 1, __ATOMIC_SEQ_CST);
    futex_wake(&header->readings_asked);
    for (uint64_t since = now_ms(), done; (done = PEEK(header->readings_done)) < ticket;) {
        if (now_ms() - since > PATIENCE_MS) PUBLISH(header->round, 0);
        if (!PEEK(header->round)) return false;
        futex_wait((int *)&header->readings_done, (int)done, PATIENCE_MS / 10);
    }
    return true;
}

/* Resident memory grows where a page is first touched, which any user of the heap may do. The allocator's count grows
 * in the very call that keeps a block. */
void memory_measure(struct writer *writer, uint64_t site, enum record_edge edge) {
    if (is_measuring || !PEEK(trace.epoch)) return;
    struct header *header = trace.header;
    uint64_t round = PEEK(header->round), thread = writer->id >> TRACE_THREAD_SHIFT, began = now_ms();
    is_measuring = true;
    if (round && await_reading(header, thread)) {
        uint64_t faults = PEEK(header->read_thread) == thread ? PEEK(header->read_faults) : 0;
        journal_append(writer, RECORD_MEASUREMENT,
                       FIELDS(measurement, site, round, edge, thread, PEEK(header->read_micros), faults,
                              PEEK(header->read_resident), PEEK(header->read_device), heap_in_use(),
                              PEEK(header->read_writable)));
        /* The clock is coarse, but its errors cancel over many measurements. */
        __atomic_add_fetch(&header->round_cost, now_ms() - began, __ATOMIC_RELAXED);
    } else {
        PUBLISH(memory_is_measured, false);
    }
    is_measuring = false;
}
