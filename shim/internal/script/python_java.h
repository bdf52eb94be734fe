/* What the Python and Java readers share: a thread's memory of the frames it has named, and UTF-8. */
#ifndef CLTRACE_PYTHON_JAVA_H
#define CLTRACE_PYTHON_JAVA_H

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* One instruction of one function, as the runtime identifies them. */
struct known_frame {
    const void *function; /* NULL in a free slot */
    int32_t instruction;
    uint32_t id;
    /* Python's reader keeps what the id was made from: a hash, and the start of the line table. */
    uint64_t origin_hash;
    void *lines; /* from malloc, and owned by the table */
    size_t lines_used;
};

struct known_frames {
    struct known_frame *slots;
    uint32_t capacity, count;
};

static inline void known_frames_clear(struct known_frames *known) {
    for (uint32_t i = 0; i < known->capacity; i++) free(known->slots[i].lines);
    free(known->slots);
    *known = (struct known_frames){0};
}

/* Makes room for more frames. A full table starts afresh, twice as large up to a limit, so that a program which keeps
 * making functions cannot make it grow for ever. */
static inline bool known_frames_reserve(struct known_frames *known, uint32_t more) {
    enum { SMALLEST = 512, LARGEST = 65536 };
    if (known->count + more <= known->capacity / 2) return true;
    uint32_t capacity = known->capacity == 0 ? SMALLEST : known->capacity < LARGEST ? known->capacity * 2 : LARGEST;
    known_frames_clear(known);
    known->slots = calloc(capacity, sizeof *known->slots);
    if (known->slots) known->capacity = capacity;
    return known->slots != NULL;
}

/* The frame's slot, added with an id of 0 if it is new. Room must have been reserved. */
static inline struct known_frame *known_frame(struct known_frames *known, const void *function, int32_t instruction) {
    uint32_t index = ((uintptr_t)function + ((uint64_t)instruction << 24)) * 0x9e3779b97f4a7c15u >> 48;
    for (;; index++) {
        struct known_frame *slot = &known->slots[index & (known->capacity - 1)];
        if (slot->function == function && slot->instruction == instruction) return slot;
        if (slot->function) continue;
        *slot = (struct known_frame){.function = function, .instruction = instruction};
        known->count++;
        return slot;
    }
}

/* Writes up to four bytes and returns their end. A lone surrogate, which UTF-8 cannot hold, becomes U+FFFD. */
static inline char *put_utf8(char *out, uint32_t character) {
    static const unsigned char lead[] = {0, 0xc0, 0xe0, 0xf0};
    if ((character >= 0xd800 && character <= 0xdfff) || character > 0x10ffff) character = 0xfffd;
    int following = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    *out++ = (char)(lead[following] | character >> 6 * following);
    while (following--) *out++ = (char)(0x80 | (character >> 6 * following & 0x3f));
    return out;
}

/* A field of a structure whose layout is known only at run time. */
#define FIELD(type, object, offset) (*(type const volatile *)((const char *)(object) + (offset)))

#endif
