/* The report at a process's end, under bare LD_PRELOAD. internal/follow/bare makes it. */
#ifndef CLTRACE_VERDICT_H
#define CLTRACE_VERDICT_H

#include "internal/base/base.h"

#pragma GCC visibility push(hidden)

/* Whether there is one to make: this process has called OpenCL, or it is the first of a run in which another has. */
bool verdict_is_due(void);

/* Gets the report and prints it. Returns the status that a gate should exit with instead of its own, or 0. */
int verdict_report(int own_status);

#pragma GCC visibility pop
#endif
