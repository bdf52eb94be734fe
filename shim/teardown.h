/* --ask-driver and --release-leaks: the only OpenCL calls that cltrace makes at exit. */
#ifndef CLTRACE_TEARDOWN_H
#define CLTRACE_TEARDOWN_H

#include "routes.h"

#pragma GCC visibility push(hidden)

/* Does whichever of the two was asked for, once. */
void teardown_driver(void);

/* Notes a retain or release that a callback makes while leaks are being released. Returns false if the reference has
 * been released on the program's behalf already, so that the call must not reach the driver. */
bool teardown_admits(word handle, bool is_retain);

#pragma GCC visibility pop
#endif
