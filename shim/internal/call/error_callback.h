/* A context's error callback, which must not hear that the driver has refused a call of our own. */
#ifndef CLTRACE_ERROR_CALLBACK_H
#define CLTRACE_ERROR_CALLBACK_H

#include "enter.h"

/* Call this before the creation of a context with such a callback is forwarded. */
__attribute__((visibility("hidden"))) void filter_error_callback(struct call *call);

#endif
