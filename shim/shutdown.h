/* The moment at which the interpreter, or exit, begins to clean up. What the program still owns then is "kept until
 * shutdown", and the variables that hold it are still there for the follower to name. */
#ifndef CLTRACE_SHUTDOWN_H
#define CLTRACE_SHUTDOWN_H

#pragma GCC visibility push(hidden)

/* Arranges for Python to call shutdown_begins, if the process turns out to run it. */
void shutdown_prepare(void);

/* Marks that moment in the trace, and waits while the follower looks for holders. Only the first call counts. */
void shutdown_begins(void);

#pragma GCC visibility pop
#endif
