/* Whether the program has begun to forbid itself system calls. Asking the kernel would take one. */
#ifndef CLTRACE_SANDBOX_H
#define CLTRACE_SANDBOX_H

#include <stdbool.h>

__attribute__((visibility("hidden"))) bool may_be_sandboxed(void);

#endif
