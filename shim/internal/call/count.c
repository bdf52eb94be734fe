/* Retains, releases and frees. Each is recorded before it is forwarded: another thread can be given a freed address at
 * once, and a call on a dead object may never return. */
#include "blocks.h"
#include "shortcut.h"
#include "stop.h"
#include "teardown.h"
#include "uses.h"

static word unrecorded(struct call *call) {
    bool forwards = teardown_admits(ARG(call, OBJECT), call->row->operation == OP_RETAIN);
    return forwards ? forward(call) : CL_SUCCESS;
}

/* Once the Khronos loader's destructor has run, it answers every call with CL_INVALID_OPERATION (khrIcdDeinitialize).
 * That is no error of any release. */
static void record_refusal(struct thread *thread, const struct route *route, uint64_t site, word handle, word status) {
    journal_append(&thread->writer, RECORD_REFUSED, FIELDS(refused, handle, site));
    bool is_late = provider_has_shut_down(route->provider) || providers_are_exiting();
    if (is_late && (int32_t)status == CL_INVALID_OPERATION && route->row->operation != OP_RETAIN)
        journal_append(&thread->writer, RECORD_LATE, FIELDS(late, handle, site));
}

/* A retain also shows its handle in the slot, in case the process dies in it. */
HOT void record_count(struct writer *writer, const struct row *row, bool is_retain, word handle, uint64_t site) {
    if (is_retain) __atomic_store_n(&writer->slot->retaining, handle, __ATOMIC_RELAXED);
    else note_release(row->kind, handle);
    journal_append(writer, is_retain ? RECORD_RETAIN : RECORD_RELEASE, FIELDS(retain, handle, site));
}

HOT void end_retain(struct writer *writer) { __atomic_store_n(&writer->slot->retaining, 0, __ATOMIC_RELAXED); }

word on_count(struct call *call) {
    word handle = call->arguments[1];
    if (!handle || !begin(call)) return unrecorded(call);
    bool is_retain = call->row->operation == OP_RETAIN;
    record_count(&call->thread->writer, call->row, is_retain, handle, call->site);
    stop_if_wrong(call);
    word status = forward(call);
    if (is_retain) end_retain(&call->thread->writer);
    if ((int32_t)status != CL_SUCCESS) record_refusal(call->thread, call->route, call->site, handle, status);
    return status;
}

HOT word shortcut_count(word handle, const struct entry *entry, bool is_retain) {
    struct thread *thread = this_thread;
    uint64_t site = LIKELY(handle) ? ordinary_site(thread, entry) : 0;
    if (UNLIKELY(!site)) return shortcut_decline(handle, 0, 0, 0, 0, entry);
    uint64_t outer_site = show_call(thread, site);
    record_count(&thread->writer, entry->route->row, is_retain, handle, site);
    word status = ((word(*)(word))token_leave(entry->route, handle, 0, entry->caller.sp))(handle);
    after_ordinary(thread, outer_site);
    if (is_retain) end_retain(&thread->writer);
    if (UNLIKELY((int32_t)status != CL_SUCCESS)) record_refusal(thread, entry->route, site, handle, status);
    return status;
}

word shortcut_retain(word handle, const struct entry *entry) { return shortcut_count(handle, entry, true); }

word shortcut_release(word handle, const struct entry *entry) { return shortcut_count(handle, entry, false); }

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
