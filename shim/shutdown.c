#include "shutdown.h"

#include <errno.h>

#include "internal/base/libc.h"
#include "internal/base/settings.h"
#include "internal/journal/follower.h"
#include "internal/scan/scan.h"
#include "internal/stack/stacks.h"

RESET_BY_FORK static bool has_begun;

void shutdown_begins(void) {
    if (!PEEK(trace.recording) || __atomic_exchange_n(&has_begun, true, __ATOMIC_RELAXED)) return;
    int saved = errno, cancellation = libc_hold_cancellation();
    struct thread *thread = recording_thread();
    if (thread && !thread->finding) {
        journal_append(&thread->writer, RECORD_SHUTDOWN, FIELDS(shutdown, thread->writer.id));
        uint64_t facts = settings.scan ? scan_describe() : 0;
        if (facts || trace.header->python) follower_ask_to_read(REQUEST_SHUTDOWN, facts);
    }
    libc_restore_cancellation(cancellation);
    errno = saved;
}

/* Python runs the newest exit handler first, and the program may register its own at any time, as weakref.finalize
 * does at its first use. So ours is registered again, ever more seldom. */
static void at_python_call(void) {
    enum { LAST_TIME = 1 << 14, SPACING = 4 };
    RESET_BY_FORK static uint32_t calls, next_time;
    if (PEEK(next_time) > LAST_TIME || PEEK(has_begun)) return;
    uint32_t call = __atomic_fetch_add(&calls, 1, __ATOMIC_RELAXED);
    if (call != PEEK(next_time)) return;
    struct python_interpreter python = python_at_shutdown(shutdown_begins);
    trace.header->python_minor = python.minor;
    PUBLISH(trace.header->python, python.state);
    PUBLISH(next_time, (PEEK(calls) + 1) * SPACING);
}

void shutdown_prepare(void) {
    stack_hooks.at_python_call = at_python_call;
    if (settings.scan) stack_hooks.at_new_stack = scan_publish;
}
