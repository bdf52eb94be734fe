/* One thread's memory of the stacks that it has walked, which recognises a stack again without walking it.
 *
 * Which word a walk reads next depends only on the words that it has read so far. So all walks form a tree, and a stack
 * is recognised by following that tree: compare a word, and go on to the next step, or to a branch if it differs. That
 * reads just what a walk would, so it is safe on a fiber, whose size is unknown, and gives Valgrind nothing to report.
 *
 * A branch costs a lookup, and a program can have thousands of stacks that differ in many frames but keep their return
 * addresses at the same offsets. Such twins share one path, and are told apart by a hash of the words along it.
 *
 * The offsets that one way through the tree reads are its layout. A caller that keeps to one layout skips the tree: it
 * hashes the words at those offsets, which takes no decision that the processor could guess wrong. */
#ifndef CLTRACE_CACHE_H
#define CLTRACE_CACHE_H

#include "../base/intern.h"
#include "twins.h"
#include "unwind.h"

#pragma GCC visibility push(hidden)

#define CACHE_MISS UINT32_MAX

/* The hash of a stack is the sum of its words, each multiplied by a factor for its offset. A factor's low 16 bits are
 * that offset, in words from the stack pointer, and its other bits look random. */
struct layout {
    uint64_t fp_factor; /* 0 if the caller's frame pointer does not matter */
    uint64_t count;     /* a multiple of 4, filled up with zeros */
    uint64_t factors[];
};

/* A caller that was seen lately on the thread's own stack. It fills one line of the processor's cache. */
struct recent {
    _Alignas(64) uintptr_t pc;
    uintptr_t sp;
    const struct layout *layout; /* NULL until it has kept to one for a while */
    uint64_t hash;               /* of its latest stack, if it has a layout */
    uint64_t own_hash;           /* of the stack that made the path, as opposed to its twins */
    uint32_t id;                 /* of the latest stack */
    uint32_t root, end;          /* the steps at which its latest way through the tree began and ended */
    uint32_t streak;             /* how many times running it has ended there */
};

enum { RECENT_BITS = 8 };

/* It starts zeroed. */
struct stack_cache {
    struct intern paths; /* where roots, branches and layouts start in `steps` */
    struct twins twins;
    struct check *steps; /* each path ends with a step whose value is the stack's number */
    uint32_t used, room;
    uintptr_t fp; /* the caller's frame pointer, put where a step can check it */
    struct stack_bounds bounds;
    struct recent recent[1 << RECENT_BITS];
};

/* Without this, gcc works an address out again for each field, and reorders a sum until it runs out of registers. */
#define KEEP_IN_REGISTER(value) __asm__ volatile("" : "+r"(value))

HOT struct recent *cache_recent(struct stack_cache *cache, const struct caller *caller) {
    struct recent *recent = &cache->recent[(caller->pc ^ caller->sp << 16) * HASH_MULTIPLIER >> (64 - RECENT_BITS)];
    KEEP_IN_REGISTER(recent);
    return recent;
}

HOT uint64_t layout_hash(const struct layout *layout, const struct caller *caller) {
    const uintptr_t *words = (const uintptr_t *)caller->sp;
    const uint64_t *factor = layout->factors, *end = factor + layout->count;
    uint64_t hash = layout->fp_factor * caller->fp;
    do {
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++) {
            hash += factor[i] * words[(uint16_t)factor[i]];
            KEEP_IN_REGISTER(hash);
        }
    } while ((factor += 4) != end);
    return hash;
}

/* The two slower ways: for a caller with no layout, and for another stack than its latest. */
uint32_t cache_find_in_tree(struct stack_cache *cache, const struct caller *caller);
uint32_t cache_find_twin(struct stack_cache *cache, const struct caller *caller, struct recent *recent, uint64_t hash);

/* The number of the calling stack, or CACHE_MISS. */
HOT uint32_t cache_find(struct stack_cache *cache, const struct caller *caller) {
    struct recent *recent = cache_recent(cache, caller);
    if (UNLIKELY(recent->pc != caller->pc || recent->sp != caller->sp || !recent->layout))
        return cache_find_in_tree(cache, caller);
    uint64_t hash = layout_hash(recent->layout, caller);
    return LIKELY(hash == recent->hash) ? recent->id : cache_find_twin(cache, caller, recent, hash);
}

/* Adds a walk of the calling stack, which cache_find has just missed. */
void cache_add(struct stack_cache *cache, const struct caller *caller, const struct walk *walk, uint32_t id);

/* Forgets every stack. */
void cache_clear(struct stack_cache *cache);

#pragma GCC visibility pop
#endif
