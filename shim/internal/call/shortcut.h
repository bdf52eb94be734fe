/* Shorter ways for the calls in which a driver does next to nothing, so that filling a struct call and reading it back
 * would show. Each does what its handler does for an ordinary call, and leaves every other call to the handler.
 * docs/performance.md says what they gain. */
#ifndef CLTRACE_SHORTCUT_H
#define CLTRACE_SHORTCUT_H

#include "../base/settings.h"
#include "enter.h"

#pragma GCC visibility push(hidden)

/* How a call came in. It is a shortcut's last parameter, so that the call's own stay in their registers. */
struct entry {
    const struct route *route;
    struct caller caller;
};

/* The site of a call that needs none of the steps which `begin` and `forward` take only now and then; otherwise 0. */
HOT uint64_t ordinary_site(struct thread *thread, const struct entry *entry) {
    if (UNLIKELY(!thread || thread->epoch != __atomic_load_n(&trace.epoch, __ATOMIC_RELAXED))) return 0;
    if (UNLIKELY(needs_care()) || UNLIKELY(settings.stop_on_error)) return 0;
    if (UNLIKELY(!__atomic_load_n(&scope_settled, __ATOMIC_RELAXED))) return 0;
    uint32_t stack = stack_of(thread, &entry->caller, is_drivers_own_call, entry->route);
    return UNLIKELY(stack == STACK_DRIVER) ? 0 : entry->route->site | stack;
}

/* What `forward` does after the real call. */
HOT void after_ordinary(struct thread *thread, uint64_t outer_site) {
    token.route = NULL;
    show_outer_call(thread, outer_site);
}

/* Leaves a call to its handler. */
word shortcut_decline(word a, word b, word c, word d, word e, const struct entry *entry);

/* For every retain, for every release, and for clCreateBuffer. */
word shortcut_retain(word handle, const struct entry *entry);
word shortcut_release(word handle, const struct entry *entry);
word shortcut_buffer(word context, word flags, word size, word host, word error_at, const struct entry *entry);

#pragma GCC visibility pop
#endif
