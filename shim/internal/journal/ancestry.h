/* Which trace a forked process came from, so that a daemon can be told from a worker. internal/follow/daemon reads
 * what this leaves in the header. */
#ifndef CLTRACE_ANCESTRY_H
#define CLTRACE_ANCESTRY_H

#include "trace.h"

#pragma GCC visibility push(hidden)

/* Call this when a trace is made. */
void ancestry_record(struct header *header);

/* Call this at exit. */
void ancestry_update(struct header *header);

#pragma GCC visibility pop
#endif
