/* Shorter ways for the calls in which a driver does so little that filling a struct call and reading it back would
 * show. They are compiled into the exported functions. Each does what its handler does for an ordinary call, and
 * has a test, ending in `_fits`, for the arguments that it can take. docs/architecture.md has their gain. */
#ifndef CLTRACE_SHORTCUT_H
#define CLTRACE_SHORTCUT_H

#include <string.h>

#include "../base/settings.h"
#include "arguments.h"
#include "count.h"
#include "enqueue.h"
#include "failure.h"
#include "progress.h"
#include "queued.h"

#pragma GCC visibility push(hidden)

/* A call that needs none of the steps which `begin` and `forward` take only now and then. */
struct ordinary {
    const struct route *route;
    struct thread *thread;
    uint64_t site, outer_site;
    uintptr_t sp;
    enum call_id id;
};

/* The struct call that a rare step needs. */
#define IN_FULL(ordinary, ...)                                                                       \
    (&(struct call){(ordinary)->route, (ordinary)->route->row, (ordinary)->thread, (ordinary)->site, \
                    .arguments = {0, __VA_ARGS__}})

/* Does what `begin` does. Returns false, with nothing done, if the call must go to its handler. */
HOT bool begin_ordinary(struct ordinary *call, enum call_id id, const struct caller *caller) {
    const struct route *route = PEEK(linked_routes[id]);
    struct thread *thread = this_thread;
    uintptr_t sp = caller->sp;
    if (UNLIKELY(!route) || UNLIKELY(!thread)) return false;
    if (UNLIKELY(thread->epoch != __atomic_load_n(&trace.epoch, __ATOMIC_RELAXED))) return false;
    if (needs_care() || UNLIKELY(settings.stop_on_error)) return false;
    if (UNLIKELY(!__atomic_load_n(&scope_settled, __ATOMIC_RELAXED))) return false;
    uint32_t stack = stack_of(thread, caller, is_drivers_own_call, route);
    if (UNLIKELY(stack == STACK_DRIVER)) return false;
    uint64_t site = route->site | stack;
    *call = (struct ordinary){route, thread, site, show_call(thread, site), sp, id};
    return true;
}

/* What `forward` does after the real call. */
HOT void end_ordinary(const struct ordinary *call) {
    token.route = NULL;
    show_outer_call(call->thread, call->outer_site);
}

HOT word count_ordinary(const struct ordinary *call, bool is_retain, enum kind kind, word handle) {
    record_count(&call->thread->writer, is_retain, kind, handle, call->site);
    word status = ((word(*)(word))take_route(call->route, handle, 0, call->sp))(handle);
    end_ordinary(call);
    if (is_retain) end_retain(&call->thread->writer);
    if (UNLIKELY((int32_t)status != CL_SUCCESS)) record_refusal(call->thread, call->route, call->site, handle, status);
    return status;
}

#define UNUSED __attribute__((unused))

HOT bool shortcut_retain_fits(UNUSED word handle) { return true; }

HOT word shortcut_retain(const struct ordinary *call, enum kind kind, word handle) {
    return count_ordinary(call, true, kind, handle);
}

HOT bool shortcut_release_fits(UNUSED word handle) { return true; }

HOT word shortcut_release(const struct ordinary *call, enum kind kind, word handle) {
    return count_ordinary(call, false, kind, handle);
}

HOT bool shortcut_buffer_fits(word context, word flags, word size, UNUSED word host, UNUSED word error_at) {
    return LIKELY(!may_be_bad(context)) && LIKELY(!is_worth_watching(size)) && LIKELY(!(flags & CL_MEM_USE_HOST_PTR));
}

HOT word shortcut_buffer(const struct ordinary *call, UNUSED enum kind kind, word context, word flags, word size,
                         word host, word error_at) {
    int32_t spare = CL_SUCCESS;
    const int32_t *error = supply(&error_at, &spare);
    void *next = take_route(call->route, context, error_at, call->sp);
    word handle = ((word(*)(word, word, word, word, word))next)(context, flags, size, host, error_at);
    end_ordinary(call);
    struct writer *writer = &call->thread->writer;
    if (UNLIKELY(!handle || *error != CL_SUCCESS)) {
        record_failed_create(IN_FULL(call, context, flags, size), handle, *error);
        return handle;
    }
    journal_append(writer, RECORD_CREATE,
                   FIELDS(create, handle, call->site, context, size, (uint32_t)flags, journal_when(writer)));
    return handle;
}

HOT bool shortcut_argument_fits(UNUSED word kernel, UNUSED word index, word size, word value_at) {
    return size == sizeof(word) && value_at && LIKELY(!settings.scan);
}

HOT word shortcut_argument(const struct ordinary *call, UNUSED enum kind kind, word kernel, word index, word size,
                           word value_at) {
    word value;
    memcpy(&value, (const void *)value_at, sizeof value);
    append_argument(&call->thread->writer, kernel, call->site, index, value, VALUE_UNSURE);
    word status =
        ((word(*)(word, word, word, word))take_route(call->route, kernel, 0, call->sp))(kernel, index, size, value_at);
    end_ordinary(call);
    if (UNLIKELY((int32_t)status != CL_SUCCESS))
        record_refused_argument(IN_FULL(call, kernel, index, size, value_at), value, (int32_t)status);
    return status;
}

HOT bool shortcut_transfer_fits(UNUSED word queue, UNUSED word buffer, word blocking, UNUSED word offset, word bytes,
                                word host, UNUSED word waits, word wait_list, UNUSED word event_at) {
    return !(uint32_t)blocking && !wait_list && bytes && host && needs_only_start(host) && LIKELY(!settings.scan);
}

/* The read or the write of a buffer. */
HOT word shortcut_transfer(const struct ordinary *call, UNUSED enum kind kind, word queue, word buffer, word blocking,
                           word offset, word bytes, word host, word waits, word wait_list, word event_at) {
    struct writer *writer = &call->thread->writer;
    bool is_write = call->id == CALL_clEnqueueWriteBuffer;
    show_awaited(call->thread, call->site, queue, 0, 0);
    journal_append(writer, RECORD_USE, (const uint64_t[]){call->site, queue, buffer}, 3);
    word before = event_in(event_at);
    word (*next)(word, word, word, word, word, word, word, word, word) =
        take_route(call->route, queue, event_at, call->sp);
    word status = next(queue, buffer, blocking, offset, bytes, host, waits, wait_list, event_at);
    end_ordinary(call);
    if (UNLIKELY((int32_t)status != CL_SUCCESS)) {
        record_failed_command(IN_FULL(call, queue, buffer, 0, offset, bytes, host, waits, 0, event_at), (int32_t)status,
                              before);
        return status;
    }
    word event = event_in(event_at);
    record_overwritten(writer, call->site, before, event);
    uint64_t when = journal_when(writer);
    starts_add(host, queue);
    const struct item items[] = {item_of(buffer, ITEM_OBJECT, 0),
                                 item_of(host, is_write ? ITEM_SOURCE : ITEM_TARGET, bytes)};
    append_with_two_items(writer, (struct record_enqueued){queue, call->site, event, .when = when}, items);
    if (is_write && digest_is_due(call->site)) record_digest(IN_FULL(call, queue, buffer, 0, offset, bytes, host));
    note_latest_command(queue, event);
    commands_since_wait++;
    return status;
}

#pragma GCC visibility pop
#endif
