#include "twins.h"

#include <string.h>

#include "../base/system.h"

enum { FIRST_SIZE = 1 << 8 };

/* The guesses are lost, and the next round of the program's loop brings them back. */
static bool grow(struct twins *twins) {
    uint32_t size = twins->size ? 2 * twins->size : FIRST_SIZE;
    struct twin *entries = allocate_resident(size * sizeof *entries);
    if (!entries) return false;
    struct twins old = *twins;
    *twins = (struct twins){entries, entries, size, old.used};
    for (uint32_t i = 0; i < old.size; i++)
        if (old.entries[i].number) *twin_entry(twins, old.entries[i].hash) = old.entries[i];
    if (old.entries) deallocate(old.entries, old.size * sizeof *entries);
    return true;
}

void twins_put(struct twins *twins, uint64_t hash, uint32_t number) {
    if (twins->used >= twins->size / 2 && !grow(twins)) return;
    struct twin *entry = twin_entry(twins, hash);
    twins->used += !entry->number;
    entry->hash = hash;
    entry->number = number;
}

void twins_clear(struct twins *twins) {
    if (twins->used) memset(twins->entries, 0, twins->size * sizeof *twins->entries);
    twins->used = 0;
}
