#include "error_callback.h"

#include "own.h"
#include "quirks.h"
#include "relay.h"

typedef void error_callback(word text, word detail, word detail_bytes, word data);

static void *callbacks[RELAY_COUNT];

#define DEFINE_RELAY(number)                                                      \
    static void relay_##number(word a, word b, word c, word d) {                  \
        if (!is_in_own_call()) ((error_callback *)callbacks[number])(a, b, c, d); \
    }
#define LIST_RELAY(number) relay_##number,

EACH_RELAY(DEFINE_RELAY)

static error_callback *const relays[RELAY_COUNT] = {EACH_RELAY(LIST_RELAY)};

/* With no relay left, we stop making the one call that drivers often refuse. */
void filter_error_callback(struct call *call) {
    int number = relay_number(callbacks, (void *)ARG(call, CALLBACK));
    if (number >= 0) ARG(call, CALLBACK) = (word)relays[number];
    else quirks_forbid(OWN_ASK_PARAMETERS);
}
