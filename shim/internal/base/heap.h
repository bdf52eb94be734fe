/* How much of the heap is in use. */
#ifndef CLTRACE_HEAP_H
#define CLTRACE_HEAP_H

#include <stdint.h>

/* The bytes that malloc has handed out, plus a constant for each thread that asks. It is 0 if that cannot be known:
 * with glibc before 2.33, another allocator, or threads' caches of a size of the user's own. */
__attribute__((visibility("hidden"))) uint64_t heap_in_use(void);

#endif
