/* C++'s own operator delete calls free, where we see it. Those of tcmalloc, jemalloc and the sanitizers do not.
 *
 * We can't export one: a plugin that brings its own new and delete into a C program would then get our delete, and its
 * own new. So the imports that are bound to such an allocator are pointed at us afterwards. */
#ifndef CLTRACE_DELETES_H
#define CLTRACE_DELETES_H

#include "../base/base.h"

#pragma GCC visibility push(hidden)

/* Call this once, after allocator_study. It changes only the modules that the program started with, because the dynamic
 * linker may be at work on a later one. */
void deletes_redirect(void);

#pragma GCC visibility pop
#endif
