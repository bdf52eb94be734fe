/* The life of this process's trace: a folder with the journal in it. */
#ifndef CLTRACE_TRACE_H
#define CLTRACE_TRACE_H

#include "process.h"

#pragma GCC visibility push(hidden)

/* Starts recording, unless that has been tried already. */
void trace_open(void);

/* Makes threads drop what they have cached about code addresses. */
void trace_new_epoch(void);

/* Stops recording. The program runs on. */
void trace_stop(void);

/* Stops recording, and marks the trace as incomplete. */
void trace_lose(enum record_lost why, int error);

/* Lets go of the journal's file, so that it can be cut short under threads that are still writing. */
bool trace_detach(void);

/* Sets process.run_folder and creates it. Returns NULL, or what is wrong with that folder. */
const char *folder_prepare(void);

/* Under bare LD_PRELOAD, says in the run's folder that this process has no trace there. */
void folder_abandon(void);

/* Keeps the private folder's abandoned runs, and a forking program's abandoned traces, within their limits. */
void folder_prune(void);

#pragma GCC visibility pop
#endif
