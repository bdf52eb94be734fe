#include "progress.h"

#include "failure.h"
#include "uses.h"

enum { CL_MAP_READ = 1 };
enum { MAX_ITEMS = 16, MAX_WAITS = (MAX_TAIL_BYTES - MAX_ITEMS * sizeof(struct item)) / sizeof(word) };

bool has_unordered_queue;

THREAD_LOCAL struct latest_command latest_command;

/* Writes the memory objects and the SVM pointers of a call, as many as fit. A kernel's are known to the follower. */
static struct item *list_memory(const struct call *call, struct item *out, const struct item *end) {
    const struct uses *uses = &uses_of[call->row->id];
    for (unsigned i = 0; i < uses->handle_count; i++)
        if (uses->handles[i] != call->row->position[ROLE_QUEUE])
            *out++ = item_of(call->arguments[uses->handles[i]], ITEM_OBJECT, 0);
    for (const struct use *use = uses->others; use < uses->others + uses->other_count; use++) {
        if (use->may_be_host || (use->kind != KIND_BUFFER && use->kind != KIND_SVM)) continue;
        const word *values = &call->arguments[use->position];
        uint32_t count = use->length_at ? (uint32_t)call->arguments[use->length_at] : 1;
        if (use->length_at) values = (const word *)*values;
        for (uint32_t i = 0; values && i < count && out < end; i++)
            *out++ = item_of(values[i], use->kind == KIND_SVM ? ITEM_POINTER : ITEM_OBJECT, 0);
    }
    return out;
}

static __attribute__((noinline)) void record_with_tail(const struct call *call, word queue, word event, uint64_t when) {
    bool is_blocking = (uint32_t)ARG(call, BLOCKING);
    struct item items[MAX_ITEMS], *end = items;
    if (is_blocking ? HAS(call, ACCESS) : !HAS(call, KERNEL)) end = list_memory(call, items, items + MAX_ITEMS - 2);
    if (!is_blocking) end = watch_transfer(call, queue, end);
    uint64_t waits = ARG(call, WAITLIST) ? (uint32_t)ARG(call, WAITS) : 0;
    if (waits > MAX_WAITS) {
        record_learned(call->thread, ANY_COMMAND, CL_COMPLETE);
        waits = 0;
    }
    uint64_t traits = waits << TRACE_TAG_SHIFT | is_blocking << TRAIT_BLOCKING |
                      ((ARG(call, ACCESS) & ~(word)CL_MAP_READ) != 0) << TRAIT_MAPS_TO_WRITE;

    /* A blocking write's digest goes first, while the writes before it are still pending. */
    if (is_blocking && ARG(call, SOURCE)) record_digest(call);
    word kernel = ARG(call, KERNEL);
    if (end == items + 2 && !waits) {
        append_with_two_items(&call->thread->writer,
                              (struct record_enqueued){queue, call->site, event, kernel, when, traits}, items);
    } else {
        journal_append_long(
            &call->thread->writer, RECORD_ENQUEUED, FIELDS(enqueued, queue, call->site, event, kernel, when, traits),
            items, (size_t)(end - items) * sizeof *items, (const void *)ARG(call, WAITLIST), waits * sizeof(word));
    }
    if (!is_blocking && ARG(call, SOURCE) && digest_is_due(call->site)) record_digest(call);
    if (is_blocking && !PEEK(has_unordered_queue)) starts_drop_queue(queue);
}

void record_command(const struct call *call, word queue, word event, uint64_t when) {
    word kernel = ARG(call, KERNEL);
    if (kernel && !ARG(call, WAITLIST))
        journal_append(&call->thread->writer, RECORD_ENQUEUED,
                       FIELDS(enqueued, queue, call->site, event, kernel, when, 0));
    else record_with_tail(call, queue, event, when);
    note_latest_command(queue, event);
}

void note_waited(word handle) {
    struct latest_command latest = latest_command;
    bool ends_queue =
        latest.event == disguise(handle) && latest.version == PEEK(starts.version) && !PEEK(has_unordered_queue);
    starts_drop_queue(ends_queue ? disguise(latest.queue) : handle);
}

void record_learned(struct thread *thread, word handle, int32_t status) {
    journal_append(&thread->writer, RECORD_LEARNED, FIELDS(learned, handle, (uint32_t)status));
}

/* Times are given only for a command that is complete. */
word query_progress(const struct call *call) {
    bool asks_time = call->row->id == CALL_clGetEventProfilingInfo;
    check_locals(call);
    word result = forward_for_status(call);
    if ((int32_t)result != CL_SUCCESS || !ARG(call, ANSWER)) return result;
    int32_t status = asks_time ? CL_COMPLETE : *(const int32_t *)ARG(call, ANSWER);
    if (status <= CL_RUNNING) record_learned(call->thread, ARG(call, OBJECT), status);
    if (status <= CL_COMPLETE) note_waited(ARG(call, OBJECT));
    return result;
}
