#include "skip.h"

static const struct provider *skipped_loader;

void skip_allow(const struct provider *loader) { PUBLISH(skipped_loader, loader); }

/* Our own return address shows that the loader's function ended in a jump, with nothing left to do. */
void skip_learn(const struct route *outer, const struct route *layer, uintptr_t caller) {
    const struct provider *loader = PEEK(skipped_loader);
    if (!loader || outer->provider != loader || outer->real != loader->functions[outer->row->id]) return;
    if (!loaded_is_own(caller) || outer < routes || outer >= routes + MAX_ROUTES) return;
    void **next = &routes[outer - routes].next;
    __atomic_store_n(next, layer->real, __ATOMIC_SEQ_CST);
    if (!__atomic_load_n(&skipped_loader, __ATOMIC_SEQ_CST)) PUBLISH(*next, outer->real); /* skip_stop came between */
}

/* A preload's destructor comes before the loader's, so this also covers a loader that does not end its layers. */
__attribute__((destructor)) void skip_stop(void) {
    if (!__atomic_exchange_n(&skipped_loader, NULL, __ATOMIC_SEQ_CST)) return;
    for (struct route *route = routes; route < routes + PEEK(route_count); route++) PUBLISH(route->next, route->real);
}
