/* What the process looked like when the library was loaded. Programs go on to change their folder and their
 * environment, so nothing is read from those later. */
#ifndef CLTRACE_SETTINGS_H
#define CLTRACE_SETTINGS_H

#include "base.h"

#pragma GCC visibility push(hidden)

enum { MAX_VARIABLES = 64, MAX_COMMAND_BYTES = 12 << 10 };

struct settings {
    bool duplicate;      /* another copy of the library is in charge */
    bool is_behind_libc; /* it was loaded as a layer alone, once the program had started */
    bool ask_driver, release_leaks, scan, stop_on_error, keep_source, script_frames;
    bool is_gate, gates_with_files; /* under bare LD_PRELOAD: whether the status may change */
    int exit_code;                  /* of a gate that fails */
    const char *run;                /* the folder that `cltrace run` watches, or NULL */
    const char *trace_dir;          /* as typed, or NULL for the private folder */
    const char *temp_dir;
    const char *perf_map_folder; /* where .NET was told to write its perf map, or NULL */
    uint64_t rank;               /* plus 1 */
    uint64_t loaded_ns;
    int loaded_pid;
    size_t startup_modules;             /* these are never unloaded */
    char *variables[MAX_VARIABLES + 1]; /* those that the follower needs */
    char folder[PATH_MAX];
    const char *first_folder; /* that of the run's first process, from which the options name their files */
    const char *linker;       /* as the program names it */
    const char *library_as_loaded;
    char library[PATH_MAX];          /* the same from any folder */
    char command[MAX_COMMAND_BYTES]; /* the arguments, each ended by a zero byte */
    size_t command_bytes;
};

extern struct settings settings;

/* Call this once, before anything reads the settings. */
void settings_load(void);

#pragma GCC visibility pop
#endif
