#include "verdict.h"

#include <stdio.h>
#include <unistd.h>

#include "internal/base/message.h"
#include "internal/base/settings.h"
#include "internal/journal/follower.h"
#include "internal/journal/run.h"
#include "internal/launch/launch.h"
#include "other_threads.h"
#include "sandbox.h"

bool verdict_is_due(void) {
    if (settings.run) return false;
    if (PEEK(trace.phase) != PHASE_IDLE) return true;
    /* Not every way of starting a child is seen, so the folder is looked for wherever that is safe. */
    return trace.pid == run.first_pid && (PEEK(run.has_others) || !may_be_sandboxed()) && run_has_folder();
}

/* A process with no trace has no follower either, so it starts the library for this one report. */
static int report_untraced(uint64_t flags) {
    char numbers[48];
    snprintf(numbers, sizeof numbers, "%d %d", trace.pid, (int)flags);
    int status = launch_and_wait(
        (const char *[]){TRACE_TASK_REPORT, run.folder, numbers, trace.failure, first_standard_error(), NULL});
    if (status == 0 || status == settings.exit_code || status == TRACE_STATUS_UNKNOWN || status == TRACE_STATUS_MISUSE)
        return status;
    if (!trace.failure[0] && !(flags & TRACE_REPORT_HAS_FAILED))
        warn("no verdict for the run of pid %d, which cannot start a process for it; run: cltrace report %s", trace.pid,
             run.folder);
    return TRACE_STATUS_UNKNOWN;
}

static int report_traced(uint64_t flags) {
    struct answer answer;
    const char *fault = follower_ask(REQUEST_REPORT, flags, &answer);
    if (fault) {
        warn("no verdict for pid %d, because %s; run: cltrace report %s", trace.pid, fault, trace.folder);
        return TRACE_STATUS_UNKNOWN;
    }
    int status = answer.result < 0 ? (int)TRACE_STATUS_UNKNOWN : (int)answer.result;
    bool printed = write_standard(1, answer.data, answer.split);
    printed &= write_standard(2, answer.data + answer.split, answer.bytes - answer.split);
    answer_free(&answer);
    follower_leave_text(first_standard_error());
    if (trace_detach()) follower_tell(REQUEST_DISPOSE, !printed);
    return status;
}

int verdict_report(int own_status) {
    bool has_failed = (own_status & 0xff) != 0;
    launch_locate();
    other_threads_stop();
    trace_stop();
    bool is_redirected = standard_error_is_redirected();
    bool on_terminal = !is_redirected && (trace.header ? trace.on_terminal : isatty(standard_descriptor(2)));
    uint64_t flags = (on_terminal ? TRACE_REPORT_ON_TERMINAL : 0) | (has_failed ? TRACE_REPORT_HAS_FAILED : 0) |
                     (is_redirected ? TRACE_REPORT_REDIRECTED : 0);
    int status = trace.header ? report_traced(flags) : report_untraced(flags);
    if (!settings.is_gate) status = 0;
    if (status && run_is_first()) run_fail(run.outer);
    if (has_failed) status = 0;
    other_threads_release_soon(status ? status : own_status);
    return status;
}
