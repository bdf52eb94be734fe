/* The environment of a program that this one starts.
 *
 * A child that is given a fresh environment would go unseen, and the run would pass on its siblings' word. So under
 * `cltrace run` or a bare gate it gets our variables back. In any run, a child that could not load the library has it
 * taken out of LD_PRELOAD. */
#ifndef CLTRACE_CHILD_H
#define CLTRACE_CHILD_H

#include "internal/launch/loadable.h"

#pragma GCC visibility push(hidden)

/* Call this first. It returns the number of pointers that child_environment needs as its room. */
size_t child_room(char *const *given);

/* Returns the given environment, which may be NULL, or a changed copy of it in the room. */
char *const *child_environment(const char *program, enum lookup lookup, char *const *given, char **room);

/* The same for the process's own environment, which libc is about to give to a shell. */
void child_mend_environ(void);

#pragma GCC visibility pop
#endif
