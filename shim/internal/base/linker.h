/* Only here does the shim take the dynamic linker's lock. A child that is forked while another thread holds that
 * lock inherits it for good, and hangs in its first dlopen. So a fork waits until no thread holds it on our account. */
#ifndef CLTRACE_LINKER_H
#define CLTRACE_LINKER_H

#include <link.h>

#include "base.h"

#pragma GCC visibility push(hidden)

/* dl_iterate_phdr, with signals blocked and forks held back. Bionic holds the same lock while it runs constructors,
 * which may call OpenCL, so call this with no lock of ours held. */
int linker_iterate(int (*visit)(struct dl_phdr_info *, size_t, void *), void *data);

/* Call this once, when the library starts. */
void linker_watch_forks(void);

#pragma GCC visibility pop
#endif
