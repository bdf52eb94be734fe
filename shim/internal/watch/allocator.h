/* The allocator behind our free, realloc and munmap: the one that the program would reach if we did not export them. */
#ifndef CLTRACE_ALLOCATOR_H
#define CLTRACE_ALLOCATOR_H

#include "../base/base.h"
#include "../base/loaded.h"

#pragma GCC visibility push(hidden)

extern struct allocator {
    void (*free)(void *block);
    void *(*realloc)(void *block, size_t bytes);
    int (*munmap)(void *pages, size_t bytes);

    /* From allocator_study */
    struct loaded module;
    struct loaded first_module; /* the same, unless another allocator is ahead of us */
    bool has_glibc_headers;
    size_t (*usable_size)(void *block);
    int (*owns)(const void *block); /* a sanitizer's */
} allocator;

/* Finds the three functions. It neither allocates nor frees, so the first free of a process can call it. */
void allocator_find(void);

/* Then learns how to tell a block's size. Call this once, and not from inside the allocator. */
void allocator_study(void);

/* The word that glibc's free reads first: the distance to the next block, which is a multiple of 16, and some flags. */
HOT size_t glibc_header(const void *block) { return ((const size_t *)block)[-1]; }

/* A block's size, or 1 if the allocator does not tell. */
size_t allocator_block_bytes(void *block);

#pragma GCC visibility pop
#endif
