#include "frees.h"

#include <errno.h>
#include <stdlib.h>

#include "../base/system.h"
#include "allocator.h"
#include "deletes.h"
#include "starts.h"

static freed_handler *on_freed;

static void first_free(void *block) {
    allocator_find();
    void (*expected)(void *) = first_free;
    __atomic_compare_exchange_n(&free_route, &expected, allocator.free, false, __ATOMIC_RELEASE, __ATOMIC_RELAXED);
    allocator.free(block);
}

void (*free_route)(void *block) = first_free;

static void tell(enum how_freed how, uintptr_t block, size_t bytes, const struct caller *caller) {
    int saved = errno;
    on_freed(how, block, bytes, caller);
    errno = saved;
}

void frees_look(enum how_freed how, void *block, size_t bytes, const struct caller *caller) {
    uintptr_t start = (uintptr_t)block;
    if (!block) return;
    if (!bytes) bytes = allocator_block_bytes(block);
    if (starts_distance(start) >= bytes || !starts_take(start, bytes)) return;
    /* An allocator that returns pages may hold its locks, and the program's own free was earlier. */
    if (how == BY_MUNMAP &&
        (loaded_segment(&allocator.module, caller->pc) || loaded_segment(&allocator.first_module, caller->pc)))
        return;
    tell(how, start, bytes, caller);
}

bool frees_is_watched(void *block) { return block && starts_distance((uintptr_t)block) < allocator_block_bytes(block); }

void *frees_realloc(void *block, size_t bytes, struct caller caller) {
    size_t old_bytes = allocator_block_bytes(block);
    tell(BY_REALLOC, (uintptr_t)block, old_bytes, &caller);
    void *result = allocator.realloc(block, bytes);
    bool has_failed = !result && bytes;
    if (result == block || has_failed) tell(NOT_AFTER_ALL, (uintptr_t)block, old_bytes, &caller);
    else starts_take((uintptr_t)block, old_bytes);
    return result;
}

/* Each of these ends in a jump, so that a sanitizer's or a profiler's stacks have no frame of ours. */
static __attribute__((noinline)) void look_and_free(void *block) {
    {
        const struct caller caller = THIS_CALLER();
        frees_look(BY_FREE, block, 0, &caller);
    }
    allocator.free(block);
}

static void look_quickly_and_free(void *block) {
    if (LIKELY(block) && UNLIKELY(starts_clear_grains((uintptr_t)block) < glibc_header(block) / GRAIN_BYTES))
        look_and_free(block);
    else allocator.free(block);
}

void frees_arm(bool is_watching) {
    void (*route)(void *) = allocator.free;
    if (is_watching) route = allocator.has_glibc_headers ? look_quickly_and_free : look_and_free;
    if (PEEK(free_route) != route) PUBLISH(free_route, route);
}

static void *probe;

static void free_probe(void *block) {
    if (block == PEEK(probe)) PUBLISH(probe, NULL);
    allocator.free(block);
}

static bool defines_free(const struct loaded *module, void *found) {
    return (*(void **)found = loaded_function(module, "free"));
}

/* It is tried out, because what lies ahead of us may be a tool that passes each call on. */
static bool frees_reach_us(void) {
    void *programs_free = NULL;
    if (!loaded_each(defines_free, &programs_free)) return false;
    void *block = malloc(1);
    PUBLISH(probe, block);
    PUBLISH(free_route, free_probe);
    ((void (*)(void *))programs_free)(block);
    PUBLISH(free_route, allocator.free);
    return !__atomic_exchange_n(&probe, NULL, __ATOMIC_RELAXED);
}

/* Other threads wait for the first, but not for long: it needs the dynamic linker's lock, which one of them may hold.
 */
bool frees_start(freed_handler *handler) {
    enum { UNTRIED, STARTING, SEEN, UNSEEN, PATIENCE_MS = 200 };
    static int state;
    int saved = errno, expected = UNTRIED;
    allocator_find();
    PUBLISH(on_freed, handler);
    if (__atomic_compare_exchange_n(&state, &expected, STARTING, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) {
        allocator_study();
        bool are_seen = frees_reach_us();
        if (are_seen) deletes_redirect();
        PUBLISH(state, are_seen ? SEEN : UNSEEN);
    }
    for (int waited = 0; PEEK(state) == STARTING && waited < PATIENCE_MS; waited++) nap(1000);
    errno = saved;
    return PEEK(state) != UNSEEN;
}
