/* The handles that a call is given. They are recorded before the driver sees them, because it may crash on one that has
 * been released. The follower decides whether one has. */
#ifndef CLTRACE_USES_H
#define CLTRACE_USES_H

#include "enter.h"

#pragma GCC visibility push(hidden)

/* internal/tools/generate/uses.go keeps the table within these. */
enum { MAX_HANDLES = 4, MAX_OTHER_USES = 3 };

/* A parameter that is a list of handles, a pointer into an SVM or USM block, or a list of such pointers. */
struct use {
    uint8_t position, length_at; /* from 1; length_at is 0 if it is no list */
    uint8_t kind;
    bool may_be_host; /* a host pointer is legal here */
};

struct uses {
    bool only_context; /* the call is given no handle but the context in which it makes an object */
    uint8_t handle_count, other_count;
    uint8_t handles[MAX_HANDLES]; /* the positions of the parameters that are one handle each */
    struct use others[MAX_OTHER_USES];
};

extern const struct uses uses_of[CALL_TOTAL];

/* Records the handles of a call that has begun. */
void record_uses(const struct call *call);

/* Records a list of handles, or of pointers if the kind is KIND_SVM. */
void record_list(const struct call *call, struct use use, const word *items, size_t count);

/* Does what `begin` does, and records the call's handles. */
bool begin_using(struct call *call);

/* A filter of what has happened to contexts, kernels and devices. One that was created and has had no release is
 * alive, which saves the commonest calls a record: a create for its context, and the setting of a number for its
 * kernel. */
enum { LIFE_FILTER_BITS = 12 };
enum life { LIFE_UNSEEN, LIFE_CREATED, LIFE_RELEASED };
extern uint8_t life_filter[1 << LIFE_FILTER_BITS];

static inline uint8_t *life_entry(word handle) {
    return &life_filter[handle * HASH_MULTIPLIER >> (64 - LIFE_FILTER_BITS)];
}

static inline enum life life_of(word handle) { return __atomic_load_n(life_entry(handle), __ATOMIC_RELAXED); }

static inline bool may_be_released(word handle) { return life_of(handle) == LIFE_RELEASED; }

/* It may be released, or no object at all. */
static inline bool may_be_bad(word handle) { return life_of(handle) != LIFE_CREATED; }

static inline bool is_filtered(enum kind kind) {
    return kind == KIND_CONTEXT || kind == KIND_KERNEL || kind == KIND_DEVICE;
}

static inline void note_creation(enum kind kind, word handle) {
    uint8_t unseen = LIFE_UNSEEN;
    if (is_filtered(kind) && life_entry(handle) != life_entry(0))
        __atomic_compare_exchange_n(life_entry(handle), &unseen, LIFE_CREATED, false, __ATOMIC_RELAXED,
                                    __ATOMIC_RELAXED);
}

static inline void note_release(enum kind kind, word handle) {
    if (UNLIKELY(is_filtered(kind)) && !may_be_released(handle))
        __atomic_store_n(life_entry(handle), LIFE_RELEASED, __ATOMIC_RELAXED);
}

/* Makes sure that a result which the program may not want has somewhere to go. */
static inline void *supply(word *argument, void *spare) {
    if (!*argument) *argument = (word)spare;
    return (void *)*argument;
}

#pragma GCC visibility pop
#endif
