/* Watching the program give memory back. While nothing is watched, our free is one jump to the real one. */
#ifndef CLTRACE_FREES_H
#define CLTRACE_FREES_H

#include "../base/base.h"
#include "../unwind/unwind.h"

#pragma GCC visibility push(hidden)

enum how_freed { BY_FREE, BY_REALLOC, BY_DELETE, BY_MUNMAP, NOT_AFTER_ALL };

/* Is told of a block that holds a watched start, just before the block is freed. If a realloc then leaves it in place,
 * NOT_AFTER_ALL follows. */
typedef void freed_handler(enum how_freed how, uintptr_t block, size_t bytes, const struct caller *caller);

/* Call this before anything is watched. It returns whether the program's frees come through us. They don't if another
 * allocator is ahead of us, under Valgrind, or if we are only a layer. */
bool frees_start(freed_handler *handler);

/* Where the exported free jumps. */
extern void (*free_route)(void *block);

/* Points that at the real function, or at one that looks at each block first. */
void frees_arm(bool is_watching);

/* Looks at a block that is about to be freed. The size of an allocator's block is given as 0. */
void frees_look(enum how_freed how, void *block, size_t bytes, const struct caller *caller);

/* Whether one of the allocator's blocks holds a watched start; and the realloc of such a block. */
bool frees_is_watched(void *block);
void *frees_realloc(void *block, size_t bytes, struct caller caller);

#pragma GCC visibility pop
#endif
