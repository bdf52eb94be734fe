#include "own.h"

#include <string.h>

/* The token that `forward` leaves tells our wrappers that the call has been dealt with. */
word call_unrecorded(void *function, enum call_id id, const word arguments[REGISTER_ARITY]) {
    if (!function) return (word)CL_INVALID_OPERATION;
    struct route route = {.row = &rows[id], .real = function, .next = function, .way = WAY_OWN};
    struct call call = {.route = &route, .row = route.row, .caller = THIS_CALLER()};
    memcpy(&call.arguments[1], arguments, REGISTER_ARITY * sizeof *arguments);
    return forward(&call);
}
