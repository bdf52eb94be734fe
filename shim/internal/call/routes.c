#include "routes.h"

#include <errno.h>
#include <string.h>

#include "../base/loaded.h"
#include "../base/lock.h"
#include "enter.h"

struct route routes[MAX_ROUTES] __attribute__((aligned(ROUTE_BYTES)));
uint32_t route_count;
RESET_BY_FORK static struct lock route_lock;

extern const char route_stubs[] __attribute__((visibility("hidden")));

const struct row *row_named(const char *name) {
    for (size_t low = 0, high = CALL_TOTAL; low < high;) {
        const struct row *row = &rows[rows_by_name[(low + high) / 2]];
        int order = strcmp(name, row->name);
        if (!order) return row;
        if (order < 0) high = (low + high) / 2;
        else low = (low + high) / 2 + 1;
    }
    return NULL;
}

static const struct route *find_route(const struct route *wanted) {
    for (const struct route *route = routes, *end = routes + PEEK(route_count); route < end; route++)
        if (route->real == wanted->real && route->row == wanted->row && route->way == wanted->way &&
            route->platform == wanted->platform && route->provider == wanted->provider)
            return route;
    return NULL;
}

const struct route *route_for(struct route wanted) {
    const struct route *route = find_route(&wanted);
    if (route) return route;
    lock(&route_lock);
    if (!(route = find_route(&wanted)) && route_count < MAX_ROUTES) {
        wanted.entry = routed_entry(wanted.row);
        wanted.next = wanted.real;
        wanted.site = (uint64_t)route_count << TRACE_ROUTE_SHIFT | (uint64_t)wanted.row->id << TRACE_CALL_SHIFT;
        routes[route_count] = wanted;
        route = &routes[route_count];
        PUBLISH(route_count, route_count + 1);
    }
    unlock(&route_lock);
    if (!route && recording_thread()) trace_lose(LOST_ROUTES, ENOSPC);
    return route;
}

void *route_wrap(const struct row *row, void *real, struct provider *provider, word platform, enum way way) {
    if (!real || loaded_is_own((uintptr_t)real)) return real;
    const struct route *route =
        route_for((struct route){.real = real, .row = row, .provider = provider, .platform = platform, .way = way});
    return route ? (void *)(route_stubs + (route - routes) * STUB_BYTES) : real;
}
