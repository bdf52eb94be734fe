#include "starts.h"

#include <errno.h>

#include "../base/system.h"
#include "frees.h"

/* A forked child has a count of 0, so the large arrays need no reset. A stale bit of the filter only costs a search. */
RESET_BY_FORK struct starts starts;
uintptr_t start_keys[MAX_STARTS + 1];

static struct owner {
    uintptr_t queue; /* disguised */
    uint64_t added;  /* the table's version at the time */
} owners[MAX_STARTS];

unsigned char start_filter[FILTER_GRAINS / 8 + sizeof(uint64_t)];
static uint16_t starts_in_grain[FILTER_GRAINS];

static void count_in_filter(uintptr_t key, int change) {
    size_t grain = key / GRAIN_BYTES % FILTER_GRAINS;
    unsigned bit = 1u << grain % 8, others = start_filter[grain / 8] & ~bit;
    starts_in_grain[grain] += change;
    for (size_t at = grain / 8; at < sizeof start_filter; at += FILTER_GRAINS / 8)
        start_filter[at] = (unsigned char)(starts_in_grain[grain] ? others | bit : others);
}

static THREAD_LOCAL volatile bool is_writing;

/* The version that stayed odd for too long. Its writer may have left a signal handler by a jump, for good. */
RESET_BY_FORK static uint64_t stuck_version;

static bool wait_for_writer(uint64_t version) {
    enum { SPINS = 2000, NAPS = 1000, NAP_MICROS = 100 };
    int saved = errno;
    for (int i = 0; PEEK(starts.version) == version && PEEK(stuck_version) != version; i++) {
        if (i == SPINS + NAPS) PUBLISH(stuck_version, version);
        else if (i >= SPINS) nap(NAP_MICROS);
    }
    errno = saved;
    return PEEK(starts.version) != version;
}

/* base/lock.h would cost each transfer two system calls. */
static bool begin_writing(void) {
    if (is_writing) return false;
    is_writing = true;
    for (;;) {
        uint64_t version = PEEK(starts.version);
        if (version % 2 && !wait_for_writer(version)) return is_writing = false;
        if (version % 2 == 0 && __atomic_compare_exchange_n(&starts.version, &version, version + 1, false,
                                                            __ATOMIC_ACQ_REL, __ATOMIC_RELAXED))
            break;
    }
    __atomic_thread_fence(__ATOMIC_RELEASE);
    return true;
}

static void end_writing(size_t count) {
    start_keys[count] = UINTPTR_MAX;
    __atomic_store_n(&starts.count, count, __ATOMIC_RELAXED);
    frees_arm(count > 0);
    PUBLISH(starts.version, starts.version + 1);
    is_writing = false;
}

/* The fence keeps the compiler from making a loop of these a memmove, which a sanitizer would watch. */
static void move(size_t to, size_t from) {
    start_keys[to] = start_keys[from];
    owners[to] = owners[from];
    SIGNAL_FENCE();
}

/* Drops those that were added in the older half of the time that the table spans. */
static void make_room(void) {
    uint64_t oldest = starts.version;
    for (size_t i = 0; i < MAX_STARTS; i++)
        if (owners[i].added < oldest) oldest = owners[i].added;
    uint64_t middle = oldest + (starts.version - oldest) / 2;
    size_t kept = 0;
    for (size_t i = 0; i < MAX_STARTS; i++)
        if (owners[i].added > middle) move(kept++, i);
        else count_in_filter(start_keys[i], -1);
    __atomic_store_n(&starts.count, kept, __ATOMIC_RELAXED);
}

/* Where each key was last found, by its hash. It is only a guess. */
static uint16_t *guess_for(uintptr_t key) {
    enum { BITS = 8 };
    static uint16_t guesses[1 << BITS];
    return &guesses[key * HASH_MULTIPLIER >> (64 - BITS)];
}

/* Loops use the same memory again, and so need no lock, and mostly no search. */
static bool has_already(uintptr_t key, uintptr_t queue) {
    uint64_t version = PEEK(starts.version) & ~UINT64_C(1);
    size_t at = PEEK(*guess_for(key));
    if (start_keys[at] != key) PUBLISH(*guess_for(key), at = (size_t)(starts_search(key) - start_keys));
    bool has = at < starts.count && start_keys[at] == key && owners[at].queue == disguise(queue);
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    return has && version == PEEK(starts.version);
}

void starts_add(uintptr_t address, uintptr_t queue) {
    uintptr_t key = disguise(address);
    if (has_already(key, queue) || !begin_writing()) return;
    if (starts.count == MAX_STARTS) make_room();
    size_t count = starts.count, at = (size_t)(starts_search(key) - start_keys);
    if (at < count && start_keys[at] == key) {
        if (owners[at].queue != disguise(queue)) queue = 0; /* no one wait ends both */
    } else {
        for (size_t i = count++; i > at; i--) move(i, i - 1);
        count_in_filter(key, 1);
    }
    start_keys[at] = key;
    owners[at] = (struct owner){disguise(queue), starts.version};
    end_writing(count);
}

void starts_drop_queue(uintptr_t queue) {
    if (starts_are_empty() || !begin_writing()) return;
    size_t kept = 0;
    for (size_t i = 0; i < starts.count; i++)
        if (owners[i].queue != disguise(queue)) move(kept++, i);
        else count_in_filter(start_keys[i], -1);
    end_writing(kept);
}

bool starts_take(uintptr_t block, size_t bytes) {
    if (!begin_writing()) return false;
    uintptr_t key = disguise(block);
    size_t count = starts.count, first = (size_t)(starts_search(key) - start_keys), end = first;
    while (end < count && start_keys[end] - key < bytes) count_in_filter(start_keys[end++], -1);
    size_t taken = end - first;
    for (size_t i = end; taken && i < count; i++) move(i - taken, i);
    end_writing(count - taken);
    return taken;
}
