#include "intern.h"

#include <string.h>

#include "system.h"

enum { FIRST_SIZE = 1 << 10, LARGEST_SIZE = 1 << 22 };

struct key key_add_bytes(struct key key, const void *bytes, size_t size) {
    key = key_add(key, size);
    for (size_t at = 0; at < size; at += 8) {
        uint64_t word = 0;
        if (size - at >= sizeof word) memcpy(&word, (const char *)bytes + at, sizeof word); /* which is one load */
        else memcpy(&word, (const char *)bytes + at, size - at);
        key = key_add(key, word);
    }
    return key;
}

static void insert(struct intern_table *table, struct intern_entry entry) {
    uint64_t at = entry.a;
    while (table->entries[at & table->mask].b_and_number) at++;
    PUBLISH(table->entries[at & table->mask].a, entry.a);
    PUBLISH(table->entries[at & table->mask].b_and_number, entry.b_and_number);
}

static size_t table_bytes(uint64_t size) { return sizeof(struct intern_table) + size * sizeof(struct intern_entry); }

/* The old table stays mapped, because a reader may be in it. It gives up its memory, and then reads as empty. */
static bool grow(struct intern *intern) {
    struct intern_table *old = intern->table;
    uint64_t size = old ? 2 * (old->mask + 1) : FIRST_SIZE;
    if (size > LARGEST_SIZE) return false;
    struct intern_table *table = old ? allocate_resident(table_bytes(size)) : allocate(table_bytes(size));
    if (!table) return false;
    table->mask = size - 1;
    for (uint64_t i = 0; old && i <= old->mask; i++)
        if (old->entries[i].b_and_number) insert(table, old->entries[i]);
    PUBLISH(intern->table, table);
    if (old) make_blank(old, table_bytes(size / 2));
    return true;
}

bool intern_put(struct intern *intern, struct key key, uint32_t number) {
    if ((!intern->table || intern->used > intern->table->mask / 2) && !grow(intern)) return false;
    insert(intern->table, (struct intern_entry){key.a, key.b >> 32 << 32 | number});
    intern->used++;
    return true;
}

void intern_clear(struct intern *intern) {
    for (uint64_t i = 0; intern->table && i <= intern->table->mask; i++)
        PUBLISH(intern->table->entries[i].b_and_number, 0);
    intern->used = 0;
}
