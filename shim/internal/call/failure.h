/* Calls that fail for want of memory, and builds that fail. Programs often shrug both off. */
#ifndef CLTRACE_FAILURE_H
#define CLTRACE_FAILURE_H

#include "enter.h"

#pragma GCC visibility push(hidden)

/* Records a call that has failed, if its status speaks of memory. A creator that gives no status passes CL_SUCCESS. */
void record_failure(const struct call *call, int32_t status);

/* Call this before a build is forwarded. If the build has a callback, its log is recorded just before that runs. */
void watch_build_callback(struct call *call);

/* Call this after a build, a compilation or a link has returned. The program may be 0. */
void record_build_outcome(const struct call *call, word program, int32_t status);

/* Does what record_failure does, for a create. A handle that came with the error is not the program's. */
void record_failed_create(const struct call *call, word handle, int32_t error);

#pragma GCC visibility pop
#endif
