/* The macros that all of the shim uses. */
#ifndef CLTRACE_BASE_H
#define CLTRACE_BASE_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define EXPORT __attribute__((visibility("default")))
#define HOT static inline __attribute__((always_inline))
#define PEEK(variable) __atomic_load_n(&(variable), __ATOMIC_ACQUIRE)
#define PUBLISH(variable, value) __atomic_store_n(&(variable), value, __ATOMIC_RELEASE)
#define SIGNAL_FENCE() __atomic_signal_fence(__ATOMIC_SEQ_CST) /* keeps the order that a signal handler sees */
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

/* Plain __builtin_expect means 90%. After a dozen such tests, gcc no longer keeps the usual way straight. */
#if __GNUC__ >= 9
#define PREDICT(condition, value) __builtin_expect_with_probability(!!(condition), value, 0.99)
#else
#define PREDICT(condition, value) __builtin_expect(!!(condition), value)
#endif
#define LIKELY(condition) PREDICT(condition, 1)
#define UNLIKELY(condition) PREDICT(condition, 0)

/* A variable that is zero again in a forked child, however it was forked. So a child starts with no trace and no lock
 * held, and opens a trace of its own if it calls OpenCL. shim/link.ld gathers these on pages of their own. */
#define RESET_BY_FORK __attribute__((section(".bss.reset_by_fork")))

/* The linker's names for the start of this library in memory, where its ELF header is, and for its end. */
extern const char __ehdr_start[] __attribute__((visibility("hidden")));
extern const char _end[] __attribute__((visibility("hidden")));

/* 2^64 divided by the golden ratio, which spreads a word's bits when it is multiplied by it. */
#define HASH_MULTIPLIER UINT64_C(0x9e3779b97f4a7c15)

#endif
