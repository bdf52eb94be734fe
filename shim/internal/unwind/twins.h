/* The numbers of a thread's twin stacks (see cache.h), by a 64-bit hash. Thousands of them do not stay in the
 * processor's cache, but a program tends to come to them in the same order. So each remembers which came next, and that
 * one is fetched while the driver works. */
#ifndef CLTRACE_TWINS_H
#define CLTRACE_TWINS_H

#include "../base/base.h"

#pragma GCC visibility push(hidden)

struct twin {
    uint64_t hash;
    uint32_t number; /* 0 in an empty entry */
    uint32_t next;   /* the index of the entry that was found after this one. It is only a guess */
};

/* It starts zeroed. */
struct twins {
    struct twin *entries, *latest;
    uint32_t size, used; /* the size is a power of two */
};

/* The entry that has a hash, or the empty one where it would go. */
HOT struct twin *twin_entry(const struct twins *twins, uint64_t hash) {
    for (uint64_t at = hash >> 40;; at++) {
        struct twin *entry = &twins->entries[at & (twins->size - 1)];
        if (entry->hash == hash || !entry->number) return entry;
    }
}

/* The number stored for a hash, or 0. */
HOT uint32_t twins_find(struct twins *twins, uint64_t hash) {
    if (UNLIKELY(!twins->entries)) return 0;
    struct twin *entry = &twins->entries[twins->latest->next];
    if (entry->hash != hash) {
        entry = twin_entry(twins, hash);
        twins->latest->next = (uint32_t)(entry - twins->entries);
    }
    twins->latest = entry;
    __builtin_prefetch(&twins->entries[entry->next]);
    return entry->number;
}

/* A table that is out of memory takes nothing more. */
void twins_put(struct twins *twins, uint64_t hash, uint32_t number);
void twins_clear(struct twins *twins);

#pragma GCC visibility pop
#endif
