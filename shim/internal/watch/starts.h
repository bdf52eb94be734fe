/* The addresses at which the watched pieces of memory start. The table is exact, because each hit costs a stack and a
 * record. It may keep an address for too long, and it forgets the oldest when it is full. */
#ifndef CLTRACE_STARTS_H
#define CLTRACE_STARTS_H

#include "../base/base.h"

#pragma GCC visibility push(hidden)

enum { MAX_STARTS = 1024 };

/* The version is also the writers' lock: it is odd while one of them is at work. */
extern struct starts {
    uint64_t version;
    size_t count;
} starts;

/* In rising order, disguised, and followed by UINTPTR_MAX. */
extern uintptr_t start_keys[MAX_STARTS + 1];

/* LeakSanitizer would take a plain address in our memory for a pointer that the program still has. */
static inline uintptr_t disguise(uintptr_t address) { return address ^ UINT64_C(1) << 63; }

static inline bool starts_are_empty(void) { return !__atomic_load_n(&starts.count, __ATOMIC_RELAXED); }

/* The first key that is not below this one. */
HOT const uintptr_t *starts_search(uintptr_t key) {
    const uintptr_t *first = start_keys;
    for (size_t left = __atomic_load_n(&starts.count, __ATOMIC_RELAXED) + 1, half; (half = left / 2); left -= half)
        first = first[half - 1] < key ? first + half : first;
    return first;
}

/* How far it is from an address up to the next start. It takes no lock, and answers 0 if a writer got in its way. */
HOT uintptr_t starts_distance(uintptr_t address) {
    uint64_t version = PEEK(starts.version) & ~UINT64_C(1);
    uintptr_t key = disguise(address), distance = *starts_search(key) - key;
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    return LIKELY(version == __atomic_load_n(&starts.version, __ATOMIC_RELAXED)) ? distance : 0;
}

/* A filter that saves small blocks the search: a bit for each grain of 16 bytes that has a start. It repeats itself
 * through the address space, and its first word is there again after its end. */
enum { GRAIN_BYTES = 16, FILTER_GRAINS = 1 << 18, FILTER_REACH = 56 };
extern unsigned char start_filter[FILTER_GRAINS / 8 + sizeof(uint64_t)];

/* How many grains from this address on surely have no start, up to FILTER_REACH. */
HOT size_t starts_clear_grains(uintptr_t address) {
    typedef uint64_t any_word __attribute__((aligned(1), may_alias));
    size_t grain = address / GRAIN_BYTES;
    uint64_t bits = *(const any_word *)&start_filter[grain % FILTER_GRAINS / 8] >> grain % 8;
    return (size_t)__builtin_ctzll(bits | UINT64_C(1) << FILTER_REACH);
}

/* The rest change the table. They make no system call unless they must wait, and do nothing in a signal handler that
 * has interrupted one of them. */

/* Adds an address, until its queue is dropped. With queue 0 it stays until it is taken. */
void starts_add(uintptr_t address, uintptr_t queue);

void starts_drop_queue(uintptr_t queue);

/* Removes the starts that lie in a block, and returns whether there were any. */
bool starts_take(uintptr_t block, size_t bytes);

#pragma GCC visibility pop
#endif
