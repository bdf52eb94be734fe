/* The process that follows this one's trace, and the requests that it answers. internal/follow is the other side. */
#ifndef CLTRACE_FOLLOWER_H
#define CLTRACE_FOLLOWER_H

#include "trace.h"

#pragma GCC visibility push(hidden)

/* Under bare LD_PRELOAD, makes sure that the run has a follower. Call it once the trace is in the run's folder. */
void follower_start(void);

/* Under `cltrace run`, makes sure that the CLI learns of the trace. A sandbox may have its own copy of the run's
 * folder, in which the CLI never looks. */
void follower_await_cli(void);

/* Whether a follower has the trace, or may be about to. */
bool follower_expected(void);

/* Call this once the trace is in the run's folder. */
void follower_find_bell(void);

/* Wakes the follower. */
void follower_ring(void);

struct answer {
    int64_t result; /* -1 if the follower could not tell */
    char *data;     /* ended by a zero byte; NULL if there is none */
    size_t bytes, split;
};

/* Asks through the journal's mapping alone, so it works whatever the program has forbidden itself since its first
 * call. Returns NULL with the answer, or else why there is none. */
const char *follower_ask(enum record_request request, uint64_t argument, struct answer *answer);

/* The same for a request whose answer has no data. Returns true if the follower says that it cannot comply. */
bool follower_tell(enum record_request request, uint64_t argument);

/* Asks for what takes reading this process's memory. Under Yama only an ancestor may do that, unless the process names
 * another. That replaces whom the program has named, as Open MPI does, so it is done only if the follower says so. */
void follower_ask_to_read(enum record_request request, uint64_t argument);

/* Leaves a short text in the header, for the follower to read with the next request. */
void follower_leave_text(const char *text);

void answer_free(struct answer *answer);

#pragma GCC visibility pop
#endif
