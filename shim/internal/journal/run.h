/* The run that this process is part of, and its folder: ROOT/run-TIME-PID-SETTING. internal/trace/store reads it.
 *
 * Under bare LD_PRELOAD the first process to load the library names the folder, and its descendants find that name in
 * their environment. Nothing is created until one of them calls OpenCL. A descendant with other options, another user
 * or namespaces of its own could not share a follower with the rest. It is the first process of an inner run, which
 * tells the outer one only that it has failed. */
#ifndef CLTRACE_RUN_H
#define CLTRACE_RUN_H

#include "../base/base.h"

#pragma GCC visibility push(hidden)

#define RUN_VARIABLE "CLTRACE_BARE_RUN="

struct run {
    char folder[PATH_MAX], outer[PATH_MAX]; /* the second is empty unless this is an inner run */
    int first_pid;                          /* 0 under `cltrace run` */
    bool began_here;                        /* in this program, and not in one that called exec */
    bool has_others;                        /* this process is known not to be all of it */
    char *variables[3];                     /* the entries that make a descendant join it */
};

extern struct run run;

/* Call this at load. */
void run_join(void);

/* Call this before a child is started. */
void run_note_child(void);

bool run_is_first(void);

/* Whether any of the run's processes has called OpenCL. */
bool run_has_folder(void);

/* Creates the folder for a trace of this process. Returns NULL, or what is wrong with the folder that it then names. */
const char *run_prepare(const char **faulty_folder);

/* These keep a run from passing: one of its processes has left no trace, or has failed a gate with no report there. */
void run_note_untraced(void);
void run_fail(const char *folder);

#pragma GCC visibility pop
#endif
