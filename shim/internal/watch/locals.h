/* Memory in the frames of the calling thread. A return is not seen. It shows later, when the return address of the
 * frame, or of one of its callers, has been overwritten, or a stack passes the frame by. The stack pointer would not
 * do: the next call can be as deep, and a coroutine's stack can lie inside a frame. */
#ifndef CLTRACE_LOCALS_H
#define CLTRACE_LOCALS_H

#include "../stack/thread.h"

#pragma GCC visibility push(hidden)

/* Starts to watch an address that a call from `site` was given. Returns false if it is in none of the callers' frames.
 */
bool locals_add(struct thread *thread, const struct caller *caller, uintptr_t address, uint64_t site);

bool locals_have(const struct thread *thread, uintptr_t address);

struct local {
    uintptr_t address;
    uint64_t site;
};

/* Finds a local whose function has returned, and stops watching it. Returns false if there is none. */
bool locals_take_returned(struct thread *thread, const struct caller *caller, uint64_t site, struct local *out);

#pragma GCC visibility pop
#endif
