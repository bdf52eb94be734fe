#include "enter.h"

#include <stdarg.h>

#include "failure.h"
#include "skip.h"

THREAD_LOCAL struct token token;

word invoke_long(const struct call *call, void *function) {
    typedef word longest(word, word, word, word, word, word, word, word, word, word, word, word, word, word, word, word,
                         word);
    const word *a = call->arguments + 1;
    return ((longest *)function)(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11], a[12], a[13],
                                 a[14], a[15], a[16]);
}

/* The site of the innermost call whose memory is being measured, or 0. */
static THREAD_LOCAL uint64_t measured_site;

uint64_t memory_measure_pause(struct thread *thread) {
    uint64_t site = thread ? measured_site : 0;
    if (site) memory_measure(&thread->writer, site, EDGE_RETURN);
    measured_site = 0;
    return site;
}

void memory_measure_resume(struct thread *thread, uint64_t site) {
    if (site) memory_measure(&thread->writer, site, EDGE_ENTRY);
    measured_site = site;
}

word forward_with_care(const struct call *call) {
    bool is_measured = call->thread && PEEK(memory_is_measured);
    uint64_t outer_site = measured_site;
    if (is_measured) memory_measure_resume(call->thread, call->site);
    struct token outer = token;
    word result = invoke_with_token(call);
    token_set(outer);
    end_call(call);
    if (is_measured) memory_measure_pause(call->thread);
    measured_site = outer_site;
    return result;
}

/* A module that calls its own function may be a stub that only looks like a driver. If so the call goes on to another
 * of our wrappers, which must record it; a token with no sp matches nothing. */
void call_is_drivers(struct call *call) {
    if (loaded_segment(&call->route->provider->module, call->caller.pc)) call->caller.sp = 0;
}

/* Only a weak reference gets here: the program would have found no such function. */
word no_library(struct call *call) {
    if (ARG(call, ERRCODE)) *(int32_t *)ARG(call, ERRCODE) = CL_INVALID_OPERATION;
    bool gives_pointer = HAS(call, ERRCODE) || call->row->operation == OP_CREATE || call->row->operation == OP_LOOKUP;
    return gives_pointer ? 0 : (word)CL_INVALID_OPERATION;
}

word pass_or_record(struct call *call) {
    if (!token_names(call->row, call->arguments[1], call->caller.sp)) return call->row->handler(call);
    if (call->route->way == WAY_LAYER) {
        /* A layer above ours may have put in a result pointer of its own, so that is not compared. */
        if (token.is_past_layer || call->route == token.route) return call->row->handler(call);
        token.is_past_layer = true;
        skip_learn(token.route, call->route, call->caller.pc);
    } else if (token.result_at != result_at(call)) {
        return call->row->handler(call);
    } else if (call->route->real == token.route->real ||
               (call->route->way == WAY_LINKED && (token.is_past_layer || token.route->way == WAY_LAYER))) {
        /* The call has been this way already. Either a driver's dispatch table was bound to our symbol, and the loader
         * would only send it here again; or this is a new call, from a signal handler or after an exception. */
        struct route spare;
        const struct route *beyond = route_beyond(call->route, call->caller.pc, &spare);
        if (!beyond) return call->row->handler(call);
        call->route = beyond;
    }
    return invoke(call, call->route->real);
}

/* A route's address, as its stub passes it. */
typedef double stub_argument;

HOT const struct route *route_of(stub_argument argument) {
    return (union {
               stub_argument bits;
               const struct route *route;
           }){argument}
        .route;
}

static word short_entry(stub_argument from, word a, word b, word c, word d, word e, word f) {
    struct call call = {route_of(from), route_of(from)->row, NULL, 0, THIS_CALLER(), {0, a, b, c, d, e, f}, 0};
    return pass_or_record(&call);
}

/* Variable arguments, so that no more of the caller's stack is read than it passed. */
static word long_entry(stub_argument from, word first, ...) {
    struct call call = {route_of(from), route_of(from)->row, NULL, 0, THIS_CALLER(), {0, first}, 0};
    va_list rest;
    va_start(rest, first);
    for (unsigned i = 2; i <= call.row->arity; i++) call.arguments[i] = va_arg(rest, word);
    va_end(rest);
    return pass_or_record(&call);
}

void *routed_entry(const struct row *row) {
    return row->arity <= REGISTER_ARITY ? (void *)short_entry : (void *)long_entry;
}

word on_observe(struct call *call) {
    begin(call);
    return forward_for_status(call);
}
