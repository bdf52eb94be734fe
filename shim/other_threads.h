/* The time between the program's last exit handler and its end, which untraced is next to nothing.
 *
 * Other threads would run on through it, on state that the destructors have torn down. Whatever one does now, it would
 * not have lived to do. So they are held, and the process ends as it meant to. */
#ifndef CLTRACE_OTHER_THREADS_H
#define CLTRACE_OTHER_THREADS_H

#include "internal/base/base.h"

#pragma GCC visibility push(hidden)

/* Call this as exit begins. Before 2.41 glibc lets threads run the exit handlers side by side, and then often crashes.
 * So one that comes second waits, but only for a second, since a handler may be waiting for it. A failure goes ahead.
 */
void other_threads_take_turns(bool has_failed);

/* Makes this the thread that ends the process, and holds any other that faults from now on. The status is the one to
 * exit with if our own work is cut short. In a thread that comes second, it never returns. */
void other_threads_exclude(int status);

/* Call this in a thread that is about to end the process. It never returns if another has excluded it. */
void other_threads_give_way(void);

/* Stops them all where they are. They may hold any lock of libc's or a driver's, but none of ours. */
void other_threads_stop(void);

/* Lets them go on if the process is still there in a second, since the rest of exit may be waiting for a lock.
 * The status is the one that it is going to end with. */
void other_threads_release_soon(int status);

#pragma GCC visibility pop
#endif
