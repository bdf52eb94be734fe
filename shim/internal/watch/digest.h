/* A quick hash, by which the follower sees that a write's source has changed. */
#ifndef CLTRACE_DIGEST_H
#define CLTRACE_DIGEST_H

#include "../base/base.h"

#pragma GCC visibility push(hidden)

/* It reads up to 4 KiB whole, and of more an even sample of that size, with both ends. */
uint64_t digest_of(const void *start, size_t bytes);

#pragma GCC visibility pop
#endif
