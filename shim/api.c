/* The library's side of cltrace.h. */
#include <stdio.h>
#include <string.h>

#include "internal/journal/follower.h"
#include "internal/scope/scope.h"
#include "internal/stack/thread.h"
#include "start.h"

enum { MAX_LABEL_BYTES = 1024 };

static void label(const void *handle, enum record_key key, const char *text) {
    start_library();
    struct thread *thread = handle ? recording_thread() : NULL;
    if (thread)
        journal_detail(&thread->writer, (uintptr_t)handle, key, text, text ? strnlen(text, MAX_LABEL_BYTES) : 0);
}

EXPORT void cltrace_api_name(const void *handle, const char *name) { label(handle, KEY_NAME, name); }

EXPORT void cltrace_api_intend(const void *handle, const char *reason) { label(handle, KEY_INTENDED, reason); }

static void mark(const char *name) {
    start_library();
    struct thread *thread = scope_mark_early(name) ? NULL : recording_thread();
    if (thread) scope_mark(&thread->writer, name);
}

EXPORT void cltrace_api_scope_begin(const char *name) { mark(name ? name : ""); }

EXPORT void cltrace_api_scope_end(void) { mark(NULL); }

/* Before the first OpenCL call there is no trace, and none is started. */
EXPORT uint64_t cltrace_api_checkpoint(void) { return PEEK(trace.epoch) ? PEEK(trace.header->head) : 0; }

static struct answer ask(enum record_request request, uint64_t argument, long with_no_trace) {
    struct answer answer = {.result = PEEK(trace.phase) == PHASE_IDLE ? with_no_trace : -1};
    if (PEEK(trace.epoch)) follower_ask(request, argument, &answer);
    return answer;
}

EXPORT long cltrace_api_count(const void *handle) { return (long)ask(REQUEST_COUNT, (uintptr_t)handle, -1).result; }

EXPORT long cltrace_api_leaks_since(uint64_t checkpoint, char *text, size_t room) {
    struct answer answer = ask(REQUEST_LEAKS_SINCE, checkpoint, 0);
    long count = (long)answer.result;
    if (text && room) snprintf(text, room, "%s", answer.data ? answer.data : "");
    answer_free(&answer);
    return count;
}
