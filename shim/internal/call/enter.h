/* One call, from the wrapper that the program reached to the real function. */
#ifndef CLTRACE_ENTER_H
#define CLTRACE_ENTER_H

#include "../journal/sample.h"
#include "../scope/scope.h"
#include "../stack/stacks.h"
#include "routes.h"

#pragma GCC visibility push(hidden)

enum { MAX_ARITY = 17, REGISTER_ARITY = 6 };
enum { CL_SUCCESS = 0, CL_INVALID_OPERATION = -59, CL_MEM_USE_HOST_PTR = 1 << 3 };

struct call {
    const struct route *route;
    const struct row *row;
    struct thread *thread; /* NULL unless begin has found that the call is to be recorded */
    uint64_t site;
    struct caller caller;
    word arguments[1 + MAX_ARITY]; /* the first is 0, and is what a role that the call lacks reads as */
    uint64_t outer_site;           /* of the call that the thread was in already, or 0 */
};

#define ARG(call, role) ((call)->arguments[(call)->row->position[ROLE_##role]])
#define HAS(call, role) ((call)->row->position[ROLE_##role] != 0)

/* One call can pass several of our wrappers: a symbol, a pointer that a stub library holds, the layer. The outermost
 * records it, and leaves this token for the others. An "already inside" flag would not do, because callbacks make real
 * calls while nested. */
struct token {
    const struct route *route; /* NULL if there is none */
    word first, result_at;     /* the first argument, and where the event or the error goes */
    uintptr_t sp;              /* an exception may leave a token behind, so a match must also lie deeper in the stack */
    bool is_past_layer;        /* the call has come through our layer, or will skip it */
};

extern THREAD_LOCAL struct token token;

/* The route goes first. A signal handler that finds it set puts the whole token back when its own call is over. */
HOT void token_set(struct token value) {
    token.route = value.route;
    SIGNAL_FENCE();
    token.first = value.first;
    token.result_at = value.result_at;
    token.sp = value.sp;
    token.is_past_layer = value.is_past_layer;
}

static inline word result_at(const struct call *call) {
    return HAS(call, EVENT) ? ARG(call, EVENT) : ARG(call, ERRCODE);
}

/* Only the low half is compared, because the first argument may be a 32-bit count. */
static inline bool token_names(const struct row *row, word first, uintptr_t sp) {
    return token.route && token.route->row == row && (uint32_t)token.first == (uint32_t)first && sp < token.sp;
}

/* Sets the token for a call that is about to be forwarded. Returns the function to call. */
HOT void *take_route(const struct route *route, word first, word result_at, uintptr_t sp) {
    void *next = __atomic_load_n(&route->next, __ATOMIC_RELAXED);
    token_set((struct token){route, first, result_at, sp, next != route->real});
    return next;
}

word invoke_long(const struct call *call, void *function);
word pass_or_record(struct call *call);
word no_library(struct call *call);

HOT word invoke(const struct call *call, void *function) {
    const word *a = call->arguments + 1;
    if (call->row->arity > REGISTER_ARITY) return invoke_long(call, function);
    return ((word(*)(word, word, word, word, word, word))function)(a[0], a[1], a[2], a[3], a[4], a[5]);
}

HOT word invoke_with_token(const struct call *call) {
    return invoke(call, take_route(call->route, call->arguments[1], result_at(call), call->caller.sp));
}

/* Shows a call's site in its thread's slot, in case the process dies in it. Returns the site that was there. */
HOT uint64_t show_call(struct thread *thread, uint64_t site) {
    uint64_t *calling = &thread->writer.slot->calling, outer_site = __atomic_load_n(calling, __ATOMIC_RELAXED);
    __atomic_store_n(calling, site, __ATOMIC_RELAXED);
    return outer_site;
}

/* Puts that site back once the call has returned. */
HOT void show_outer_call(struct thread *thread, uint64_t outer_site) {
    if (writer_has_slot(&thread->writer)) __atomic_store_n(&thread->writer.slot->calling, outer_site, __ATOMIC_RELAXED);
}

HOT void end_call(const struct call *call) {
    if (LIKELY(call->thread)) show_outer_call(call->thread, call->outer_site);
}

/* Whether the call lies inside another, or has its memory measured. */
HOT bool needs_care(void) {
    return UNLIKELY(token.route) || UNLIKELY(__atomic_load_n(&memory_is_measured, __ATOMIC_RELAXED));
}

word forward_with_care(const struct call *call);

/* What a callback allocates is not the doing of the call in which it runs. These go around it, and the thread may be
 * NULL. The first returns the site of that call if its memory is being measured, and otherwise 0. */
uint64_t memory_measure_pause(struct thread *thread);
void memory_measure_resume(struct thread *thread, uint64_t site);

/* Makes the real call. */
HOT word forward(const struct call *call) {
    if (needs_care()) return forward_with_care(call);
    word result = invoke_with_token(call);
    token.route = NULL;
    end_call(call);
    return result;
}

void call_is_drivers(struct call *call);

/* Finds the thread and the site, and shows the site until the call has been forwarded. Returns false if the call is not
 * to be recorded. */
HOT bool begin(struct call *call) {
    if (UNLIKELY(!(call->thread = recording_thread()))) return false;
    if (UNLIKELY(!__atomic_load_n(&scope_settled, __ATOMIC_RELAXED))) scope_record(&call->thread->writer);
    uint32_t stack = stack_of(call->thread, &call->caller, is_drivers_own_call, call->route);
    call->site = call->route->site | stack;
    if (UNLIKELY(stack == STACK_DRIVER)) {
        call_is_drivers(call);
        call->thread = NULL;
        return false;
    }
    call->outer_site = show_call(call->thread, call->site);
    return true;
}

/* The function to which the stub of a route for this row jumps. */
void *routed_entry(const struct row *row);

/* Whether the program has made a user event. */
extern bool has_user_events;

/* How many user events have no status yet. */
extern long unset_user_events;

/* The handlers, one for each sort of operation. */
word on_create(struct call *call);
word on_array(struct call *call);
word on_link(struct call *call);
word on_count(struct call *call);
word on_free(struct call *call);
word on_enqueue(struct call *call);
word on_observe(struct call *call);
word on_build(struct call *call);
word on_wait(struct call *call);
word on_complete(struct call *call);
word on_lookup(struct call *call);
word on_query(struct call *call);
word on_set_argument(struct call *call);
word on_set_pointer(struct call *call);
word on_set_pointers(struct call *call);
word on_callback(struct call *call);
word on_record(struct call *call);
word on_use(struct call *call);

/* Wraps a function that the program asked for by name, if it is one that matters. */
void *wrap_by_name(const char *name, void *real, struct provider *provider, word platform);

#pragma GCC visibility pop
#endif
