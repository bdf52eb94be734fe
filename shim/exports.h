/* What exports_gen.c makes each exported OpenCL function from. */
#ifndef CLTRACE_EXPORTS_H
#define CLTRACE_EXPORTS_H

#include "internal/call/shortcut.h"
#include "start.h"

/* The way in for a caller whose route has yet to be found. */
static __attribute__((noinline)) word enter_first(struct call *call) {
    struct route spare;
    start_library();
    call->route = route_linked(call->row, call->caller.pc, &spare);
    return call->route->real ? pass_or_record(call) : no_library(call);
}

/* The way in when callers may have different routes, as they do to a library that was loaded after the start. */
static __attribute__((noinline)) word enter_by_caller(struct call *call) {
    call->route = route_by_caller(call->row, call->caller.pc);
    return LIKELY(call->route) ? pass_or_record(call) : enter_first(call);
}

/* The body of an exported function. */
#define LINKED(name, handler, ...)                                                                 \
    struct call call;                                                                              \
    const word given[] = {0, __VA_ARGS__};                                                         \
    __builtin_memcpy(call.arguments, given, sizeof given);                                         \
    call.thread = NULL;                                                                            \
    call.caller = THIS_CALLER();                                                                   \
    call.row = &rows[CALL_##name];                                                                 \
    if (UNLIKELY(!(call.route = PEEK(linked_routes[CALL_##name])))) return enter_by_caller(&call); \
    return UNLIKELY(token.route) ? pass_or_record(&call) : handler(&call)

/* The same for a function that has a shortcut. */
#define LINKED_SHORTCUT(name, shortcut, kind, ...)                                                       \
    struct ordinary ordinary;                                                                            \
    const struct caller caller = THIS_CALLER();                                                          \
    if (LIKELY(shortcut##_fits(__VA_ARGS__)) && LIKELY(begin_ordinary(&ordinary, CALL_##name, &caller))) \
        return shortcut(&ordinary, kind, __VA_ARGS__);                                                   \
    LINKED(name, pass_or_record, __VA_ARGS__)

#endif
