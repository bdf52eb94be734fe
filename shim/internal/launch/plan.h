/* What the launcher works from. It may share the program's memory, or have a copy with locks held, so everything is
 * prepared beforehand and it makes only plain system calls. */
#ifndef CLTRACE_PLAN_H
#define CLTRACE_PLAN_H

#include "../base/settings.h"

#pragma GCC visibility push(hidden)

enum { MAX_WORDS = 64, LAUNCH_STACK_BYTES = 32 << 10 };

typedef int clone_function(int (*run)(void *), void *stack, int flags, void *data, ...);

struct plan {
    int streams[3]; /* the task's standard descriptors; -1 for /dev/null */
    bool is_detached;
    bool stays;       /* the launcher stays a detached task's parent, with memory of its own */
    bool awaits_kill; /* Valgrind would report on a launcher that exits, as on a second program */
    uintptr_t libc_low, libc_high;
    clone_function *clone; /* libc's own: ThreadSanitizer's takes every clone for a fork */
    const char *words[MAX_WORDS], *emulated_words[2 * MAX_WORDS], *environment[MAX_VARIABLES + 3];
    char linker[PATH_MAX], library[PATH_MAX], library_path[PATH_MAX];
    char task_text[5 * PATH_MAX], emulator_text[4 * PATH_MAX];
    __attribute__((aligned(16))) char launcher_stack[LAUNCH_STACK_BYTES], task_stack[LAUNCH_STACK_BYTES];
};

/* In the environment of a task that is to end its launcher. */
#define ORPHAN_VARIABLE "LAUNCHED_AS_ORPHAN"

/* Fills in a plan's command and environment. Returns false, with errno set, if it cannot. */
bool plan_task(struct plan *plan, const char *const *task);

/* The launcher's whole life. It takes a plan. */
int launcher_run(void *plan);

#pragma GCC visibility pop
#endif
