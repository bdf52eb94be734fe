/* Shorter ways for the calls in which a driver does next to nothing, so that filling a struct call and reading it back
 * would show. They are compiled into the exported functions. Each does what its handler does for an ordinary call, and
 * has a test, ending in `_fits`, for the arguments that it can take. docs/architecture.md has their gain. */
#ifndef CLTRACE_SHORTCUT_H
#define CLTRACE_SHORTCUT_H

#include <string.h>

#include "../base/settings.h"
#include "arguments.h"
#include "count.h"
#include "failure.h"
#include "queued.h"

#pragma GCC visibility push(hidden)

/* A call that needs none of the steps which `begin` and `forward` take only now and then. */
struct ordinary {
    const struct route *route;
    struct thread *thread;
    uint64_t site, outer_site;
    uintptr_t sp;
};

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
    *call = (struct ordinary){route, thread, site, show_call(thread, site), sp};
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
        struct call failed = {call->route, call->route->row, call->thread, call->site,
                              .arguments = {0, context, flags, size}};
        record_failed_create(&failed, handle, *error);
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
    if (UNLIKELY((int32_t)status != CL_SUCCESS)) {
        struct call failed = {call->route, call->route->row, call->thread, call->site,
                              .arguments = {0, kernel, index, size, value_at}};
        record_refused_argument(&failed, value, (int32_t)status);
    }
    return status;
}

#pragma GCC visibility pop
#endif
