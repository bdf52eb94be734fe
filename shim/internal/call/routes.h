/* Routes to the real OpenCL functions: from our exported symbols, from pointers that we hand out, and from a loader. */
#ifndef CLTRACE_ROUTES_H
#define CLTRACE_ROUTES_H

#define MAX_ROUTES 4096
#define STUB_BYTES 16
#define ROUTE_BYTES 64

#ifndef __ASSEMBLER__

#include "../base/base.h"
#include "../base/loaded.h"
#include "calls_gen.h"

#pragma GCC visibility push(hidden)

/* Every OpenCL parameter and result is an integer or a pointer, and travels as one word. So the shim needs no OpenCL
 * headers. The upper half of a 32-bit value is garbage until it is cast away. */
typedef uintptr_t word;

struct call;

/* A row of the table of calls. */
struct row {
    const char *name;
    word (*handler)(struct call *); /* NULL if the call is not wrapped */
    uint16_t id;
    int16_t slot;
    uint8_t operation, kind, arity;
    uint8_t position[ROLE_TOTAL]; /* of the parameter with each role, from 1 */
};

extern const struct row rows[CALL_TOTAL];
extern const uint16_t rows_by_name[CALL_TOTAL];

/* A library that implements OpenCL, through which the shim can make calls of its own. */
struct provider {
    struct loaded module; /* empty for a dispatch table */
    bool pinned, shut_down;
    void *functions[CALL_TOTAL];
};

enum way { WAY_LINKED, WAY_POINTER, WAY_LAYER, WAY_OWN /* a call that cltrace makes itself */ };

struct route {
    void *entry; /* where this route's stub jumps */
    void *real;
    void *next; /* the function to call: `real`, or what lies below our layer (see skip.h) */
    const struct row *row;
    struct provider *provider;
    word platform; /* that gave out an extension pointer */
    uint64_t site; /* the call and the route, shifted as in a record's site */
    enum way way;
};

_Static_assert(sizeof(struct route) == ROUTE_BYTES, "stubs.S steps through the routes");

extern struct route routes[MAX_ROUTES];
extern uint32_t route_count;

/* The routes of exported symbols, where every caller has the same one. */
extern const struct route *linked_routes[CALL_TOTAL];

/* The row with this name, or NULL. */
const struct row *row_named(const char *name);

/* Whether a function of this name is one that we wrap. */
bool name_matters(const char *name);

/* Finds or makes a route. Returns NULL, and gives up on the trace, if there is no room. */
const struct route *route_for(struct route wanted);

/* A pointer that records a call and forwards it; or `real` itself, if that is NULL or one of ours. */
void *route_wrap(const struct row *row, void *real, struct provider *provider, word platform, enum way way);

/* The route that route_linked has found for a caller already, or NULL. */
const struct route *route_by_caller(const struct row *row, uintptr_t caller);

/* Finds the route that an exported symbol takes for a caller. Its `real` is NULL if no library has the function. With
 * no room for another route, the answer is put in `spare`. */
const struct route *route_linked(const struct row *row, uintptr_t caller, struct route *spare);

/* Drops the routes that were found for each caller. Call it after a module has been unloaded. */
void routes_forget_callers(void);

/* The route to a driver whose dispatch table sent this call back to our symbol, or NULL if none did. */
const struct route *route_beyond(const struct route *route, uintptr_t caller, struct route *spare);

/* Whether the code at a return address is a driver calling one of its own public functions, as Oclgrind does. */
bool is_drivers_own_call(const void *route, uintptr_t caller);

/* The provider whose module holds a function. */
struct provider *provider_of(const void *function);
struct provider *provider_of_table(void *const *table, size_t count);

/* Whether a loader has ended its layers, after which it refuses every call. */
bool provider_has_shut_down(const struct provider *provider);

/* Whether the libraries' destructors have begun to run. */
bool providers_are_exiting(void);

/* Keeps every provider loaded for good, because routes point into them. */
void providers_pin(void);

#pragma GCC visibility pop
#endif
#endif
