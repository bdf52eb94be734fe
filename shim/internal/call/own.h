/* OpenCL calls that cltrace makes itself. A loader sends them through our layer, which must not record them. */
#ifndef CLTRACE_OWN_H
#define CLTRACE_OWN_H

#include "enter.h"

#pragma GCC visibility push(hidden)

/* Calls a function that has a row in the table. Gives CL_INVALID_OPERATION if the function is NULL. */
word call_unrecorded(void *function, enum call_id id, const word arguments[REGISTER_ARITY]);

static inline bool is_in_own_call(void) { return token.route && token.route->way == WAY_OWN; }

static inline int32_t status_of(word result) { return (int32_t)result; }

/* Calls a provider's function by its name, and gives its status. */
#define CALL_UNRECORDED(provider, name, ...) \
    status_of(call_unrecorded((provider)->functions[CALL_##name], CALL_##name, (word[REGISTER_ARITY]){__VA_ARGS__}))

#pragma GCC visibility pop
#endif
