/* Skipping the loader. Its functions do nothing but call the top layer. When that layer is ours, a call that we have
 * recorded would only come back to be passed on, so its route goes straight to what lies below the layer. */
#ifndef CLTRACE_SKIP_H
#define CLTRACE_SKIP_H

#include "routes.h"

#pragma GCC visibility push(hidden)

/* Says that ours is a loader's top layer. The layers of the system's own folder always lie below it. */
void skip_allow(const struct provider *loader);

/* Call this when a call that took one route has reached the layer by another, with this return address. */
void skip_learn(const struct route *outer, const struct route *layer, uintptr_t caller);

/* Sends all calls through the loader again. Call it before a loader shuts down, after which it refuses them. */
void skip_stop(void);

#pragma GCC visibility pop
#endif
