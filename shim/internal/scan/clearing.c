#include "clearing.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>

/* Valgrind's tools redirect malloc without defining it. */
bool replaces_malloc(const struct loaded *module) {
    if (strstr(module->path, "/vgpreload_")) return !strstr(module->path, "/vgpreload_core");
    return !loaded_is_glibc(module) && loaded_symbol(module, "malloc");
}

struct search {
    struct loaded glibc;
    bool found;
};

/* The first definition in load order is the one in use. */
static bool decides_malloc(const struct loaded *module, void *data) {
    *(struct search *)data = (struct search){*module, loaded_is_glibc(module)};
    return loaded_is_glibc(module) || replaces_malloc(module);
}

static struct search find_glibc_malloc(void) {
    struct search search = {0};
    loaded_each(decides_malloc, &search);
    return search;
}

bool uses_glibc_malloc(void) { return find_glibc_malloc().found; }

/* With clearing on, a new block is one byte over and over, whatever was in it. Several blocks are tried, because
 * they do not all come back at once. */
static bool clears_blocks(void) {
    enum { BLOCKS = 8, WORDS = 8, PAST_FREE_LINKS = 6 };
    /* Through a pointer, so that the compiler does not reason about memory that was never written. */
    void *(*volatile new_block)(size_t) = malloc;
    volatile uint64_t *blocks[BLOCKS];
    bool cleared = true;
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < BLOCKS; i++) {
            if (!(blocks[i] = new_block(WORDS * sizeof(uint64_t)))) continue;
            uint64_t word = blocks[i][PAST_FREE_LINKS];
            cleared &= word == (word & 0xff) * (UINT64_MAX / 0xff);
            blocks[i][PAST_FREE_LINKS] = HASH_MULTIPLIER;
        }
        for (int i = 0; i < BLOCKS; i++) free((void *)blocks[i]);
    }
    return cleared;
}

/* The part of glibc's private struct malloc_par that limits the threads' caches, since version 2.26. */
struct cache_limits {
    size_t bins, max_bytes, count;
};

static bool has_default_values(const struct cache_limits *limits) {
    bool largest_block = limits->max_bytes >= 1032 && limits->max_bytes <= 1041;
    return limits->bins == 64 && largest_block && (limits->count == 7 || limits->count == 16);
}

/* Only GLIBC_TUNABLES turns the caches off, and that is read before a preloaded library runs. So this sets the limits
 * as the tunables would. It finds them by their values, and writes nothing unless exactly one address has those. */
static void turn_off_thread_caches(const struct loaded *glibc) {
    struct cache_limits *found = NULL;
    FOR_EACH_HEADER(header, glibc) {
        if (header->p_type != PT_LOAD || !(header->p_flags & PF_W)) continue;
        uintptr_t start = glibc->bias + header->p_vaddr, end = start + header->p_filesz;
        for (uintptr_t at = start & -sizeof(size_t); at + sizeof *found <= end; at += sizeof(size_t)) {
            if (!has_default_values((struct cache_limits *)at)) continue;
            if (found) return;
            found = (struct cache_limits *)at;
        }
    }
    if (found) *found = (struct cache_limits){0};
}

void clearing_start(void) {
    struct search search = find_glibc_malloc();
    if (!search.found) return;
    turn_off_thread_caches(&search.glibc);
#ifdef M_PERTURB
    /* This fills freed blocks with 0xff and new ones with 0. The user's own MALLOC_PERTURB_ serves as well. */
    if (!getenv("MALLOC_PERTURB_") || !clears_blocks()) mallopt(M_PERTURB, 0xff);
#endif
}

enum scan_allocator clearing_state(void) {
    if (!uses_glibc_malloc()) return ALLOCATOR_FOREIGN;
    return clears_blocks() ? ALLOCATOR_CLEARING : ALLOCATOR_NOT_CLEARING;
}
