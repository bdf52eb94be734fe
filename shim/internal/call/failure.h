/* Calls that fail. A want of memory and a failed build, which programs often shrug off, have records of their own too.
 */
#ifndef CLTRACE_FAILURE_H
#define CLTRACE_FAILURE_H

#include "enter.h"

#pragma GCC visibility push(hidden)

/* Records a call that has failed. A creator that gives no status passes CL_SUCCESS. */
void record_failure(const struct call *call, int32_t status);

/* Forwards a call whose result is a status, and records it if it has begun and fails. */
HOT word forward_for_status(const struct call *call) {
    word status = forward(call);
    if (UNLIKELY((int32_t)status != CL_SUCCESS) && call->thread) record_failure(call, (int32_t)status);
    return status;
}

/* Call this before a build is forwarded. If the build has a callback, its log is recorded just before that runs. */
void watch_build_callback(struct call *call);

/* Call this after a build, a compilation or a link has returned. The program may be 0. */
void record_build_outcome(const struct call *call, word program, int32_t status);

/* Does what record_failure does, for a create. A handle that came with the error is not the program's. */
void record_failed_create(const struct call *call, word handle, int32_t error);

#pragma GCC visibility pop
#endif
