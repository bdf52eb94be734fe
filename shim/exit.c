#include "exit.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "exit_begins.h"
#include "internal/base/libc.h"
#include "internal/base/loaded.h"
#include "internal/base/settings.h"
#include "internal/base/system.h"
#include "internal/call/teardown.h"
#include "internal/journal/ancestry.h"
#include "internal/scan/scan.h"
#include "late_faults.h"
#include "start.h"
#include "verdict.h"

/* What the program gave quick_exit, which does not pass it on. As a layer alone we never learn it. */
static bool has_quick_status;
static int quick_status;

static bool has_concluded;

/* Does all that is left to do in a process that has used OpenCL. Returns the status to exit with instead, or 0. */
static int conclude(int status, bool flushes) {
    if (PEEK(trace.phase) == PHASE_IDLE) return 0;
    has_concluded = true;
    libc_hold_cancellation();
    if (trace.header) {
        ancestry_update(trace.header);
        trace.header->status = status & 0xff;
        trace.header->exited = now_ms() - trace.started_ms + 1;
    }
    if (settings.run && !settings.ask_driver && !settings.release_leaks && !settings.scan) return 0;
    if (flushes) libc_flush();
    bool has_failed = (status & 0xff) != 0;
    late_faults_catch(settings.is_gate && !has_failed ? (int)TRACE_STATUS_UNKNOWN : status);
    if (settings.scan) scan_at_exit();
    teardown_driver(LOADER_OPEN);
    int wanted = settings.run ? 0 : verdict_report();
    return has_failed ? 0 : wanted;
}

/* Such a child runs its parent's exit handlers, in its parent's memory. Ours are put back for the parent. */
static bool is_vfork_child(void) { return trace.pid && trace.pid != getpid(); }

static void at_exit(int status) {
    if (is_vfork_child()) {
        libc_at_last_exit(at_exit);
        libc_flush();
        _exit(status);
    }
    int wanted = conclude(status, true);
    if (wanted) libc_change_exit(wanted);
}

static void at_quick(void) {
    if (has_quick_status && is_vfork_child()) {
        libc_at_quick_exit(at_quick);
        _exit(quick_status);
    }
    int wanted = has_quick_status ? conclude(quick_status, false) : 0;
    if (wanted) _exit(wanted);
}

/* Found at load, because a signal handler or a child of vfork may call it. */
static void (*real_exit)(int status);

/* A forked child normally ends with _exit, and so does the parent of a daemon. Their statuses stay their own. */
static bool would_skip_gate(int status) {
    if (!settings.is_gate || settings.run || (status & 0xff) != 0) return false;
    if (has_concluded || PEEK(trace.phase) == PHASE_IDLE || getpid() != settings.loaded_pid) return false;
    return !trace.header || !trace.header->last_fork;
}

/* The caller may be a signal handler, so this neither flushes, scans nor calls the driver. */
EXPORT void _exit(int status) {
    if (PEEK(trace.recording) && !has_concluded && !is_vfork_child()) trace.header->status = status & 0xff;
    if (would_skip_gate(status)) {
        has_concluded = true;
        libc_hold_cancellation();
        late_faults_catch(TRACE_STATUS_UNKNOWN);
        status = verdict_report();
    }
    if (real_exit) real_exit(status);
    for (;;) syscall(SYS_exit_group, status);
}

EXPORT void _Exit(int status) { _exit(status); }

static void note_pid(void) { trace.pid = getpid(); }

void exit_register(void) {
    real_exit = loaded_next("_exit");
    note_pid();
    pthread_atfork(NULL, NULL, note_pid);
    libc_at_exit_start(exit_begins);
    libc_at_last_exit(at_exit);
    libc_at_quick_exit(at_quick);
}

#if LIBC_IS_GLIBC
/* A linked library's constructor runs before ours, and its handlers would otherwise run after ours. */
EXPORT int on_exit(void (*handler)(int status, void *data), void *data) {
    start_library();
    return ((__typeof__(on_exit) *)loaded_next("on_exit"))(handler, data);
}

EXPORT int __cxa_at_quick_exit(void (*handler)(void), void *module) {
    start_library();
    return ((__typeof__(__cxa_at_quick_exit) *)loaded_next("__cxa_at_quick_exit"))(handler, module);
}
#endif

EXPORT void quick_exit(int status) {
    quick_status = status;
    has_quick_status = true;
    ((void (*)(int))loaded_next("quick_exit"))(status);
    __builtin_unreachable();
}

__attribute__((constructor)) static void at_load(void) { start_library(); }
