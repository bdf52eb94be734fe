/* Makes glibc overwrite each block as it is freed and as it is handed out. Otherwise the unused part of a block has
 * the pointers of its last owner, and one that leads into the driver makes every object look kept. */
#ifndef CLTRACE_CLEARING_H
#define CLTRACE_CLEARING_H

#include "../base/base.h"
#include "../base/loaded.h"
#include "scan_gen.h"

#pragma GCC visibility push(hidden)

/* Does nothing under another allocator. */
void clearing_start(void);

/* Tries the allocator out. */
enum scan_allocator clearing_state(void);

bool uses_glibc_malloc(void);

/* Whether a module supplies the program's malloc instead of glibc. */
bool replaces_malloc(const struct loaded *module);

#pragma GCC visibility pop
#endif
