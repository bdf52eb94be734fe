/* Shorter ways for the calls in which a driver does next to nothing, so that filling a struct call and reading it back
 * would show. Each does what its handler does for an ordinary call, and leaves every other call to the handler.
 * docs/performance.md says what they gain. */
#ifndef CLTRACE_SHORTCUT_H
#define CLTRACE_SHORTCUT_H

#include "../base/settings.h"
#include "enter.h"

#pragma GCC visibility push(hidden)

/* The site of a call that needs none of the steps which `begin` and `forward` take only now and then; otherwise 0. */
HOT uint64_t ordinary_site(struct thread *thread, const struct route *route, const struct caller *caller) {
    if (UNLIKELY(!thread || thread->epoch != __atomic_load_n(&trace.epoch, __ATOMIC_RELAXED))) return 0;
    if (UNLIKELY(needs_care()) || UNLIKELY(settings.stop_on_error)) return 0;
    if (UNLIKELY(!__atomic_load_n(&scope_settled, __ATOMIC_RELAXED))) return 0;
    uint32_t stack = stack_of(thread, caller, is_drivers_own_call, route);
    return UNLIKELY(stack == STACK_DRIVER) ? 0 : route->site | stack;
}

/* What `forward` does after the real call. */
HOT void after_ordinary(struct thread *thread, uint64_t outer_site) {
    token.route = NULL;
    show_outer_call(thread, outer_site);
}

/* For every retain and release, and for clCreateBuffer. */
word shortcut_count(const struct route *route, const struct caller *caller, word handle);
word shortcut_buffer(const struct route *route, const struct caller *caller, word context, word flags, word size,
                     word host, word error_at);

#pragma GCC visibility pop
#endif
