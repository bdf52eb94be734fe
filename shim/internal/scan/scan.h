/* The program's part in telling lost objects from kept ones. The follower's part is internal/scan. */
#ifndef CLTRACE_SCAN_H
#define CLTRACE_SCAN_H

#include <stdint.h>

#pragma GCC visibility push(hidden)

/* Makes the allocator leave no stale pointers behind. Call it as early as possible. */
void scan_prepare(void);

/* Says that the driver has been given a pointer to the program's own memory, and may keep it. */
void scan_note_host_pointer(uintptr_t pointer);

/* Describes the process for a scan before its destructors, and returns the address of that. */
uint64_t scan_describe(void);

/* Does the same for a scan at any time while the process runs, if modules have been loaded since the last call. */
void scan_publish(void);

/* Has the follower scan the process, and waits for that. Call it from the last exit handler. */
void scan_at_exit(void);

#pragma GCC visibility pop
#endif
