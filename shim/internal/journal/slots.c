#include "slots.h"

#include "../base/system.h"
#include "holes.h"

RESET_BY_FORK static uint64_t writer_count;

static THREAD_LOCAL const struct writer *own_writer;

static struct slot *slot_at(uint64_t index) {
    return (struct slot *)((uint64_t *)trace.header + TRACE_SLOTS_AT) + index;
}

struct slot *slot_shared(void) {
    return slot_at(TRACE_SLOT_COUNT - 1);
}

static struct slot *new_slot(struct writer *writer) {
    uint64_t index = __atomic_fetch_add(&writer_count, 1, __ATOMIC_RELAXED);
    if (index < TRACE_SLOT_COUNT - 1) return slot_at(index);
    writer->private_slot.writing = SLOT_IS_PRIVATE;
    return &writer->private_slot;
}

void writer_adopt(struct writer *writer) {
    if (!writer->slot) writer->slot = new_slot(writer);
    writer->id = (uint64_t)own_thread_id() << TRACE_THREAD_SHIFT;
    writer->first_epoch = trace.first_epoch;
    own_writer = writer;
}

void writer_retire(struct writer *writer) {
    if (slot_is_mid_record()) holes_expect();
    own_writer = NULL;
    /* The thread may have ended inside a call. */
    __atomic_store_n(&writer->slot->retaining, 0, __ATOMIC_RELAXED);
    __atomic_store_n(&writer->slot->calling, 0, __ATOMIC_RELAXED);
    __atomic_store_n(&writer->slot->callback, 0, __ATOMIC_RELAXED);
}

bool slot_is_mid_record(void) {
    return own_writer && writer_has_slot(own_writer) && own_writer->slot->writing & ~SLOT_IS_PRIVATE;
}
