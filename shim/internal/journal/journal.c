#include "journal.h"

#include <string.h>

#include "holes.h"
#include "slots.h"

/* A record that goes into the ring a word at a time. It has no buffer, which a signal handler's record would overwrite.
 */
struct long_record {
    uint64_t next, sum;
    uint64_t partial_word;
    unsigned partial_bytes;
};

HOT void put_word(struct long_record *record, uint64_t word) {
    *ring_word(record->next++) = word;
    record->sum = sum_add(record->sum, word);
}

HOT void put_bytes(struct long_record *record, const unsigned char *bytes, size_t count) {
    for (uint64_t word; count >= sizeof word && !record->partial_bytes; bytes += sizeof word, count -= sizeof word) {
        memcpy(&word, bytes, sizeof word);
        put_word(record, word);
    }
    for (size_t i = 0; i < count; i++) {
        record->partial_word |= (uint64_t)bytes[i] << 8 * record->partial_bytes;
        if (++record->partial_bytes < sizeof record->partial_word) continue;
        put_word(record, record->partial_word);
        record->partial_word = record->partial_bytes = 0;
    }
}

void journal_append_long(struct writer *writer, enum record_type type, const uint64_t *fields, size_t count,
                         const void *first, size_t first_bytes, const void *second, size_t second_bytes) {
    if (!writer_is_recording(writer)) return;
    uint64_t length = 1 + count + (first_bytes + second_bytes + 7) / 8, label = length << TRACE_LENGTH_SHIFT | type;
    uint64_t *writing = &writer->slot->writing, before = __atomic_load_n(writing, __ATOMIC_RELAXED), at;
    if (before & ~SLOT_IS_PRIVATE) holes_expect();
    __atomic_store_n(writing, before + length, __ATOMIC_RELAXED);
    if (before & SLOT_IS_PRIVATE) __atomic_add_fetch(&slot_shared()->writing, length, __ATOMIC_RELAXED);
    if (!journal_reserve(length, &at)) return;

    struct long_record record = {.next = at + 1, .sum = sum_start(at, label)};
    for (size_t i = 0; i < count; i++) put_word(&record, fields[i]);
    put_bytes(&record, first, first_bytes);
    put_bytes(&record, second, second_bytes);
    if (record.partial_bytes) put_word(&record, record.partial_word);
    PUBLISH(*ring_word(at), sum_seal(record.sum, label));

    if (before & SLOT_IS_PRIVATE) __atomic_sub_fetch(&slot_shared()->writing, length, __ATOMIC_RELEASE);
    PUBLISH(*writing, before);
    journal_check_in_time(at);
}

void journal_detail(struct writer *writer, uint64_t handle, enum record_key key, const void *value, size_t bytes) {
    if (bytes > MAX_TAIL_BYTES) bytes = MAX_TAIL_BYTES;
    journal_append_long(writer, RECORD_DETAIL, FIELDS(detail, handle, key, bytes), value, bytes, NULL, 0);
}
