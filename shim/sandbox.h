/* Whether the program has begun to forbid itself system calls. Asking the kernel would take one.
 *
 * A seccomp filter may kill on any call that the program itself would not make. So from then on our wrappers of libc
 * and our exit handlers make none, unless there is a report to give or the driver is to be asked. */
#ifndef CLTRACE_SANDBOX_H
#define CLTRACE_SANDBOX_H

#include <stdbool.h>

#pragma GCC visibility push(hidden)

bool may_be_sandboxed(void);

/* Call this before the program sets a filter. With none, it only asks what the kernel supports. */
void sandbox_announce(long filter);

#pragma GCC visibility pop
#endif
