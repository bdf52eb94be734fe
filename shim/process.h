/* The state of this process's trace, and the few primitives that all of the shim uses. */
#ifndef CLTRACE_PROCESS_H
#define CLTRACE_PROCESS_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "record_gen.h"

#pragma GCC visibility push(hidden)

#define EXPORT __attribute__((visibility("default")))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define HOT static inline __attribute__((always_inline))
#define PEEK(variable) __atomic_load_n(&(variable), __ATOMIC_ACQUIRE)
#define PUBLISH(variable, value) __atomic_store_n(&(variable), value, __ATOMIC_RELEASE)
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

/* Its holder has all signals blocked, because programs release objects and exit from their handlers. */
struct lock {
    int state;
    uint64_t holders_mask;
};

/* Numbers by 96-bit key. See intern.h. */
struct intern {
    struct intern_table *table;
    uint32_t used;
};

enum phase {
    PHASE_IDLE, /* no OpenCL call yet */
    PHASE_RECORDING,
    PHASE_STOPPED,
};

/* The kernel zeroes this in a forked child, however it was forked. So the child starts with no trace, no Go side and
 * no lock held, and opens a trace of its own if it calls OpenCL. */
struct __attribute__((aligned(1 << 16))) process {
    uint32_t epoch; /* 0 unless recording; changes when what threads have cached goes stale */
    uint32_t first_epoch;
    struct header *header;
    uint64_t *ring, ring_mask;
    uint64_t writable; /* positions below this are known to be free in the ring */
    uint64_t started_ms, next_sample_ms;
    bool has_user_events, has_python, has_java, tearing_down;

    __attribute__((aligned(128))) enum phase phase;
    struct lock trace_lock, spill_lock, stack_lock, thread_lock, route_lock, go_lock;
    struct thread *spare_threads;
    uint32_t thread_count, stack_count, module_count, script_count, span_count;
    struct intern by_address; /* stacks and routes by raw addresses, good until a module is unloaded */
    struct intern by_content; /* stacks, modules and script frames as the journal has them */
    uint64_t loads_searched;  /* how many modules had been loaded when Python and Java were last looked for */
    uint64_t stalled_at;      /* the follower's position plus 1, when it last made a writer wait in vain */
    int go_state;
    bool go_follows, driver_done;
    char failure[PATH_MAX + 128]; /* why there is no trace */
    char run_folder[PATH_MAX], trace_folder[PATH_MAX];
};

extern struct process process;

/* Arranges for `process` to be zeroed in forked children. Call it before any lock is first taken. */
void process_guard(void);

void lock(struct lock *which);
void unlock(struct lock *which);

/* Zeroed pages, or NULL. The shim stays off the program's heap, where its sanitizers and allocators would see it. */
void *allocate(size_t bytes);

uint64_t now_ms(void);
void nap(unsigned microseconds);
void futex_wait(int *address, int while_value, unsigned milliseconds);
void futex_wake(void *address);

/* These are not cancellation points, unlike libc's. */
int file_open(const char *path, int flags);
void file_close(int fd);
long file_read(int fd, void *into, size_t room);
bool file_write(int fd, const void *data, size_t size);
long file_slurp(const char *path, void *into, size_t room);

/* The largest file that can be written without raising SIGXFSZ. */
uint64_t file_size_limit(void);

/* Formats into a buffer of PATH_MAX. Fails, with errno set, rather than cutting the path. */
bool make_path(char *out, const char *format, ...) __attribute__((format(printf, 2, 3)));

#pragma GCC visibility pop
#endif
