/* Commands: their events, their mappings, and what the program does to wait for them. */
#include "enqueue.h"

#include "../base/settings.h"
#include "../scan/scan.h"
#include "arguments.h"
#include "blocks.h"
#include "callbacks.h"
#include "describe.h"
#include "failure.h"
#include "host.h"
#include "progress.h"
#include "queued.h"
#include "stop.h"
#include "uses.h"

enum { MAX_WAITS = MAX_TAIL_BYTES / sizeof(word) };
enum { CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST = -14 };

RESET_BY_FORK bool has_user_events;
RESET_BY_FORK long unset_user_events;

/* A wait list matters only for telling what waits for a user event, so most programs never pay for it. */
static void record_waits(const struct call *call, int change) {
    const word *events = (const word *)ARG(call, WAITLIST);
    if (!events || !PEEK(has_user_events)) return;
    for (size_t left = (uint32_t)ARG(call, WAITS), count; left; left -= count, events += count) {
        count = left < MAX_WAITS ? left : MAX_WAITS;
        journal_append_long(&call->thread->writer, RECORD_QUEUE_AWAIT,
                            FIELDS(queue_await, (uint64_t)change, ARG(call, QUEUE)), events, count * sizeof *events,
                            NULL, 0);
    }
}

/* With a callback the driver frees nothing: the callback does, by calls that we see. */
static void record_frees(const struct call *call, enum record_type type) {
    const word *pointers = (const word *)ARG(call, LIST);
    if (call->row->operation != OP_ENQUEUE_FREE || ARG(call, CALLBACK) || !pointers) return;
    blocks_note_free();
    /* A free may wait for a user event, by itself or behind another command. Its blocks are good until then. */
    bool may_wait = PEEK(has_user_events);
    for (uint32_t i = 0; i < (uint32_t)ARG(call, COUNT); i++) {
        if (!pointers[i]) continue;
        if (may_wait) journal_append(&call->thread->writer, RECORD_LEND, FIELDS(lend, pointers[i], LOAN_LASTING));
        journal_append(&call->thread->writer, type, FIELDS(release, pointers[i], call->site));
    }
    stop_if_wrong(call);
}

static void record_cancellable(const struct call *call, word object, word pointer) {
    size_t waits = ARG(call, WAITLIST) ? (uint32_t)ARG(call, WAITS) : 0;
    journal_append_long(
        &call->thread->writer, RECORD_CANCELLABLE, FIELDS(cancellable, ARG(call, QUEUE), call->site, object, pointer),
        (const void *)ARG(call, WAITLIST), (waits < MAX_WAITS ? waits : MAX_WAITS) * sizeof(word), NULL, 0);
}

/* A free or a map counts from its enqueue, but does not happen if a user event cancels the command. */
static void record_what_may_be_cancelled(const struct call *call, word mapped) {
    const word *pointers = (const word *)ARG(call, LIST);
    if (call->row->operation == OP_MAP) record_cancellable(call, ARG(call, OBJECT), mapped);
    if (call->row->operation != OP_ENQUEUE_FREE || ARG(call, CALLBACK) || !pointers) return;
    for (uint32_t i = 0; i < (uint32_t)ARG(call, COUNT); i++) record_cancellable(call, 0, pointers[i]);
}

static void record_sync(const struct call *call, word handle) {
    commands_since_wait = 0;
    journal_append(&call->thread->writer, RECORD_SYNC, FIELDS(sync, handle));
    note_waited(handle);
}

void record_failed_command(const struct call *call, int32_t status, word before) {
    record_failure(call, status);
    if ((uint32_t)ARG(call, BLOCKING)) record_failed_wait(call);
    record_waits(call, -1);
    record_frees(call, RECORD_REFUSED);
    if (HAS(call, KERNEL)) record_refused_launch(call, status);
    /* A blocking command can fail after its event has been made, perhaps at the address of the last one. */
    word event = event_in(ARG(call, EVENT));
    if (event && (event != before || status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST))
        journal_append(&call->thread->writer, RECORD_UNOWNED, FIELDS(unowned, event));
}

word on_enqueue(struct call *call) {
    if (UNLIKELY(!begin(call))) return forward(call);
    show_awaited(call->thread, call->site, ARG(call, QUEUE), ARG(call, KERNEL), 0);
    check_locals(call);
    record_uses(call);
    struct thread *thread = call->thread;
    int32_t spare = CL_SUCCESS;
    if (HAS(call, ERRCODE) && !ARG(call, ERRCODE)) ARG(call, ERRCODE) = (word)&spare;
    if (UNLIKELY(settings.scan)) scan_note_host_pointer(HAS(call, TARGET) ? ARG(call, TARGET) : ARG(call, SOURCE));
    record_waits(call, 1);
    record_frees(call, RECORD_RELEASE);
    if (UNLIKELY(HAS(call, CALLBACK))) watch_callback(call, ARG(call, QUEUE));

    word before = event_in(ARG(call, EVENT)), result = forward(call);
    int32_t status = HAS(call, ERRCODE) ? *(const int32_t *)ARG(call, ERRCODE) : (int32_t)result;
    if (status != CL_SUCCESS) {
        record_failed_command(call, status, before);
        return result;
    }
    word event = event_in(ARG(call, EVENT));
    record_overwritten(&thread->writer, call->site, before, event);
    word queue = HAS(call, QUEUE) ? ARG(call, QUEUE) : first_of_list(call);
    uint64_t when = journal_when(&thread->writer);
    record_command(call, queue, event, when);
    word mapped = HAS(call, POINTER) ? ARG(call, POINTER) : result;
    if (call->row->operation == OP_MAP)
        journal_append(&thread->writer, RECORD_MAP, FIELDS(map, ARG(call, OBJECT), call->site, mapped, queue, when));
    if (UNLIKELY(PEEK(has_user_events))) record_what_may_be_cancelled(call, mapped);
    if (call->row->operation == OP_UNMAP)
        journal_append(&thread->writer, RECORD_UNMAP, FIELDS(unmap, ARG(call, OBJECT), call->site, ARG(call, POINTER)));
    commands_since_wait = (uint32_t)ARG(call, BLOCKING) ? 0 : commands_since_wait + 1;
    return result;
}

word on_wait(struct call *call) {
    if (!begin_using(call)) return forward(call);
    const word *handles = HAS(call, LIST) ? (const word *)ARG(call, LIST) : &ARG(call, OBJECT);
    uint32_t count = !handles ? 0 : HAS(call, LIST) ? (uint32_t)ARG(call, COUNT) : 1;
    if (count) show_awaited(call->thread, call->site, handles[0], handles[count / 2], handles[count - 1]);
    check_locals(call);
    word status = forward_for_status(call);
    if ((int32_t)status != CL_SUCCESS) record_failed_wait(call);
    for (uint32_t i = 0; (int32_t)status == CL_SUCCESS && i < count; i++) record_sync(call, handles[i]);
    return status;
}

/* Recorded first, because the event's callbacks run inside this call and may release it. */
word on_complete(struct call *call) {
    int32_t status = (int32_t)ARG(call, STATUS);
    if (!begin_using(call) || status > CL_COMPLETE) return forward_for_status(call);
    if (status < CL_COMPLETE) journal_append(&call->thread->writer, RECORD_CANCEL, FIELDS(cancel, ARG(call, OBJECT)));
    journal_append(&call->thread->writer, RECORD_COMPLETE, FIELDS(complete, ARG(call, OBJECT)));
    if (status < CL_COMPLETE) record_learned(call->thread, ANY_COMMAND, status);
    word result = forward_for_status(call);
    if ((int32_t)result == CL_SUCCESS) __atomic_fetch_sub(&unset_user_events, 1, __ATOMIC_RELAXED);
    return result;
}
