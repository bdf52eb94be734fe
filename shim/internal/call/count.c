/* Retains, releases and frees. Each is recorded before it is forwarded: another thread can be given a freed address at
 * once, and a call on a dead object may never return. */
#include "count.h"

#include "blocks.h"
#include "stop.h"
#include "teardown.h"

static word unrecorded(struct call *call) {
    bool forwards = teardown_admits(ARG(call, OBJECT), call->row->operation == OP_RETAIN);
    return forwards ? forward(call) : CL_SUCCESS;
}

/* Once the Khronos loader's destructor has run, it answers every call with CL_INVALID_OPERATION (khrIcdDeinitialize).
 * That is no error of any release. */
void record_refusal(struct thread *thread, const struct route *route, uint64_t site, word handle, word status) {
    journal_append(&thread->writer, RECORD_REFUSED, FIELDS(refused, handle, site));
    bool is_late = provider_has_shut_down(route->provider) || providers_are_exiting();
    if (is_late && (int32_t)status == CL_INVALID_OPERATION && route->row->operation != OP_RETAIN)
        journal_append(&thread->writer, RECORD_LATE, FIELDS(late, handle, site));
    else journal_append(&thread->writer, RECORD_FAILURE, FIELDS(failure, site, status));
}

word on_count(struct call *call) {
    word handle = call->arguments[1];
    if (!begin(call)) return unrecorded(call);
    bool is_retain = call->row->operation == OP_RETAIN;
    record_count(&call->thread->writer, is_retain, call->row->kind, handle, call->site);
    stop_if_wrong(call);
    word status = forward(call);
    if (is_retain) end_retain(&call->thread->writer);
    if ((int32_t)status != CL_SUCCESS) record_refusal(call->thread, call->route, call->site, handle, status);
    return status;
}

word on_free(struct call *call) {
    word pointer = ARG(call, OBJECT);
    if (!begin_using(call) || !pointer) return unrecorded(call);
    blocks_note_free();
    journal_append(&call->thread->writer, RECORD_RELEASE, FIELDS(release, pointer, call->site));
    stop_if_wrong(call);
    word status = forward(call);
    bool has_status = call->row->id != CALL_clSVMFree && call->row->id != CALL_clSVMFreeARM;
    if (has_status && (int32_t)status != CL_SUCCESS)
        record_refusal(call->thread, call->route, call->site, pointer, status);
    /* clSVMFree can't say that it was refused. */
    if (call->row->id == CALL_clSVMFree && provider_has_shut_down(call->route->provider))
        record_refusal(call->thread, call->route, call->site, pointer, (word)CL_INVALID_OPERATION);
    return status;
}
