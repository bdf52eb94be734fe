/* A program that is written in Go ends with a system call of its own, so no exit handler reports on it. */
#ifndef CLTRACE_GO_HOST_H
#define CLTRACE_GO_HOST_H

#include <stdbool.h>

#pragma GCC visibility push(hidden)

/* Whether this is such a program. */
bool go_host_found(void);

/* If this is such a program, warns of that, and under a gate ends it. Its silence and its status would otherwise pass
 * for a clean result. */
void go_host_admit(void);

#pragma GCC visibility pop
#endif
