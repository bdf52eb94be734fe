#include "exit.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "exit_begins.h"
#include "internal/base/libc.h"
#include "internal/base/loaded.h"
#include "internal/base/message.h"
#include "internal/base/next.h"
#include "internal/base/settings.h"
#include "internal/base/system.h"
#include "internal/call/teardown.h"
#include "internal/journal/ancestry.h"
#include "internal/journal/run.h"
#include "internal/scan/scan.h"
#include "other_threads.h"
#include "sandbox.h"
#include "start.h"
#include "verdict.h"

/* What the program gave quick_exit, which does not pass it on. As a layer alone we never learn it. */
static bool has_quick_status;
static int quick_status;

RESET_BY_FORK static bool has_concluded;

static bool has_failed(int status) { return (status & 0xff) != 0; }

/* A second thread waits here for the end of the process. */
static void take_the_exit(int status) {
    libc_hold_cancellation();
    other_threads_exclude(settings.is_gate && !has_failed(status) ? (int)TRACE_STATUS_UNKNOWN : status);
    has_concluded = true;
}

static bool has_work_at_exit(void) {
    bool has_called = PEEK(trace.phase) != PHASE_IDLE;
    return verdict_is_due() || (has_called && (settings.ask_driver || settings.release_leaks || settings.scan));
}

static bool may_call_system(bool has_work) { return has_work || !may_be_sandboxed(); }

/* A child of vfork that exits has its parent's handlers and trace. */
static bool exits_in_parents_memory(bool has_work) { return may_call_system(has_work) && is_vfork_child(); }

/* Does all that is left to do at an ordinary exit. Returns the status to exit with instead, or 0. */
static int conclude(int status, bool flushes) {
    other_threads_give_way();
    if (has_concluded) return 0;
    bool has_work = has_work_at_exit();
    if (has_work) take_the_exit(status);
    if (trace.header) {
        if (may_call_system(has_work)) ancestry_update(trace.header);
        trace.header->status = status & 0xff;
        trace.header->exited = now_ms() - trace.started_ms + 1;
    }
    if (!has_work) return 0;
    if (flushes) libc_flush();
    if (settings.scan) scan_at_exit();
    teardown_driver(LOADER_OPEN);
    return settings.run ? 0 : verdict_report(status);
}

static void at_exit_start(int status) {
    int saved = errno;
    if (verdict_is_due() && !is_vfork_child()) {
        other_threads_take_turns(has_failed(status));
        message_keep_standard_error();
    }
    errno = saved;
    exit_begins();
}

static void at_exit(int status) {
    if (exits_in_parents_memory(has_work_at_exit())) {
        libc_at_last_exit(at_exit); /* for the parent */
        libc_flush();
        _exit(status);
    }
    int wanted = conclude(status, true);
    if (wanted) libc_change_exit(wanted);
}

static void at_quick(void) {
    if (has_quick_status && exits_in_parents_memory(has_work_at_exit())) {
        libc_at_quick_exit(at_quick);
        _exit(quick_status);
    }
    int wanted = has_quick_status ? conclude(quick_status, false) : 0;
    if (wanted) _exit(wanted);
}

/* Found at load, because a signal handler or a child of vfork may call it. */
static void (*real_exit)(int status);

/* A follower reports on a traced process that is gone, but cannot fail its gate. A forked child normally ends with
 * _exit, and keeps its status: the run's first process answers for it. */
static bool needs_report_now(int status) {
    if (PEEK(trace.phase) == PHASE_IDLE) return verdict_is_due();
    return settings.is_gate && !has_failed(status) && (trace.pid == settings.loaded_pid || trace.pid == run.first_pid);
}

/* This takes no system call to tell, which also spares a helper whose sandbox we have not seen. */
static bool is_bystander(void) {
    return PEEK(trace.phase) == PHASE_IDLE && (settings.run || trace.pid != run.first_pid);
}

/* The caller may be a signal handler, so this neither flushes, scans nor calls the driver. */
EXPORT void _exit(int status) {
    bool is_concerned = !is_bystander() && !exits_in_parents_memory(needs_report_now(status));
    if (is_concerned) other_threads_give_way();
    if (is_concerned && !has_concluded) {
        if (PEEK(trace.recording)) trace.header->status = status & 0xff;
        if (needs_report_now(status)) {
            take_the_exit(status);
            int wanted = verdict_report(status);
            if (wanted) status = wanted;
        }
    }
    if (real_exit) real_exit(status);
    for (;;) syscall(SYS_exit_group, status);
}

EXPORT void _Exit(int status) { _exit(status); }

static void note_pid(void) { trace.pid = may_be_sandboxed() ? 0 : getpid(); }

void exit_register(void) {
    real_exit = loaded_next("_exit");
    note_pid();
    pthread_atfork(run_note_child, NULL, note_pid);
    libc_at_exit_start(at_exit_start);
    libc_at_last_exit(at_exit);
    for (int i = 0; i < LIBC_EXITING_THREADS; i++) libc_at_quick_exit(at_quick);
}

#if LIBC_IS_GLIBC
/* A linked library's constructor runs before ours, and its handlers would otherwise run after ours. */
EXPORT int on_exit(void (*handler)(int status, void *data), void *data) {
    start_library();
    return REAL(on_exit)(handler, data);
}

EXPORT int __cxa_at_quick_exit(void (*handler)(void), void *module) {
    start_library();
    return REAL(__cxa_at_quick_exit)(handler, module);
}
#endif

EXPORT void quick_exit(int status) {
    quick_status = status;
    has_quick_status = true;
    REAL(quick_exit)(status);
    __builtin_unreachable();
}

__attribute__((constructor)) static void at_load(void) { start_library(); }
