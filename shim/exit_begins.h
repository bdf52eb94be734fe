/* The moment at which main returns or exit is called, before any exit handler or static destructor. */
#ifndef CLTRACE_EXIT_BEGINS_H
#define CLTRACE_EXIT_BEGINS_H

/* Notes that moment in the trace, and from then on where the process faults. */
__attribute__((visibility("hidden"))) void exit_begins(void);

#endif
