#include "own.h"

#include <string.h>

_Static_assert(CALL_TOTAL <= TRACE_OWN_CALL >> TRACE_CALL_SHIFT, "the mark must lie above a call's number");

/* The token that `forward` leaves tells our wrappers that the call has been dealt with. */
word call_unrecorded(void *function, enum call_id id, const word arguments[REGISTER_ARITY]) {
    if (!function) return (word)CL_INVALID_OPERATION;
    struct route route = {.row = &rows[id], .real = function, .next = function, .way = WAY_OWN};
    struct call call = {.route = &route, .row = route.row, .caller = THIS_CALLER()};
    memcpy(&call.arguments[1], arguments, REGISTER_ARITY * sizeof *arguments);
    struct thread *thread = this_thread;
    if (!thread || !writer_has_slot(&thread->writer)) return forward(&call);
    /* Should the driver fault, the report must say that the call was ours. */
    uint64_t outer_site = show_call(thread, TRACE_OWN_CALL | (uint64_t)id << TRACE_CALL_SHIFT);
    word result = forward(&call);
    show_outer_call(thread, outer_site);
    return result;
}
