/* The life of this process's trace: a folder with the journal in it. */
#ifndef CLTRACE_TRACE_H
#define CLTRACE_TRACE_H

#include "../base/base.h"
#include "record_gen.h"

#pragma GCC visibility push(hidden)

enum phase {
    PHASE_IDLE, /* no OpenCL call yet */
    PHASE_RECORDING,
    PHASE_STOPPED,
};

struct trace {
    uint32_t epoch;       /* 0 unless recording; changes when what threads have cached goes stale */
    uint32_t first_epoch; /* tells this trace from that of the process that it was forked from */
    uint32_t recording;   /* first_epoch while recording, and otherwise 0 */
    struct header *header;
    struct header *shared_view; /* the latest that was open to all threads; see views.h */
    uint64_t *ring, ring_mask;
    uint64_t writable;     /* positions below this are known to be free in the ring */
    uint64_t filled_until; /* unfinished records below this have been given up on */
    uint64_t started_ms;
    uint64_t next_sample_ms; /* when a sample of memory is due, counted from started_ms */
    enum phase phase;
    int pid;                      /* the process that this memory belongs to; 0 if a forked child has yet to ask */
    bool on_terminal;             /* standard error was one at the first call */
    char failure[PATH_MAX + 128]; /* why there is no trace */
    char folder[PATH_MAX];
};

extern struct trace trace;

/* Such a child runs in its parent's memory, so it must leave the trace alone. This takes a system call. */
bool is_vfork_child(void);

/* Starts recording, unless that has been tried already. */
void trace_open(void);

/* Makes threads drop what they have cached about code addresses. */
void trace_new_epoch(void);

/* Stops recording. The program runs on. */
void trace_stop(void);

/* Stops recording, and marks the trace as incomplete. */
void trace_lose(enum record_lost why, int error);

/* These give the ring its final size, and its blocks, when the follower has not. Only one thread at a time may call. */
void trace_grow_ring(void);
bool trace_allocate_ring(uint64_t words);

/* Lets go of all but the journal's header, so that the file can be cut short under threads that are still writing. */
bool trace_detach(void);

#pragma GCC visibility pop
#endif
