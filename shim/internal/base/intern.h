/* Tables that give numbers to things by a 96-bit hash of their content. Readers take no lock. */
#ifndef CLTRACE_INTERN_H
#define CLTRACE_INTERN_H

#include "base.h"

#pragma GCC visibility push(hidden)

struct intern_entry {
    uint64_t a;
    uint64_t b_and_number; /* stored last; 0 in an empty entry */
};

struct intern_table {
    uint64_t mask;
    _Alignas(16) struct intern_entry entries[];
};

struct intern {
    struct intern_table *table;
    uint32_t used;
};

struct key {
    uint64_t a, b;
};

/* Keys of different sorts of thing start differently, so that they can share a table. */
enum key_sort { SORT_STACK = 1, SORT_MIXED_STACK, SORT_MODULE, SORT_SCRIPT_FRAME };

/* One step of a 64-bit hash. */
static inline uint64_t hash_add(uint64_t hash, uint64_t word) {
    uint64_t mixed = (hash ^ word) * HASH_MULTIPLIER;
    return mixed ^ mixed >> 29;
}

static inline struct key key_add(struct key key, uint64_t word) {
    uint64_t b = (key.b + word) * UINT64_C(0xd6e8feb86659fd93);
    return (struct key){hash_add(key.a, word), b ^ b >> 32};
}

static inline struct key key_start(enum key_sort sort, uint64_t word) {
    return key_add(key_add((struct key){1, 2}, sort), word);
}

/* A key that is exact for a word and a 32-bit tag. It has no sort, so it is for tables that hold no other keys. */
HOT struct key key_exact(uint64_t word, uint64_t tag) {
    uint64_t spread = (word ^ tag << 16) * HASH_MULTIPLIER;
    return (struct key){spread ^ spread >> 32, tag << 32};
}

struct key key_add_bytes(struct key key, const void *bytes, size_t size);

/* The number stored for a key, or 0. A reader may also get 0 while another thread adds to the table. */
HOT uint32_t intern_find(const struct intern *intern, struct key key) {
    const struct intern_table *table = PEEK(intern->table);
    if (UNLIKELY(!table)) return 0;
    for (uint64_t at = key.a;; at++) {
        const struct intern_entry *entry = &table->entries[at & table->mask];
        uint64_t found = PEEK(entry->b_and_number);
        if (LIKELY(PEEK(entry->a) == key.a && found >> 32 == key.b >> 32) || !found) return (uint32_t)found;
    }
}

/* Only one thread at a time may call these. A table that is out of memory, or at its limit, takes nothing more. */
bool intern_put(struct intern *intern, struct key key, uint32_t number);
void intern_clear(struct intern *intern);

#pragma GCC visibility pop
#endif
