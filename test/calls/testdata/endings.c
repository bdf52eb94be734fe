/* The ways in which a process ends, which each C library handles differently. It is built as a library too, with
 * -DLIBRARY, and both release a context from an exit handler. */
#ifdef LIBRARY
#include "case.h"
#else
#include "scenario.h"
#endif

static cl_context for_handler;

static void release(void) { ok(clReleaseContext(for_handler)); }

__attribute__((constructor)) static void arrange(void) {
    for_handler = new_context();
    atexit(release);
}

/* Bionic does not run a library's destructors at exit. */
#if !defined(LIBRARY) || !defined(__BIONIC__)
static cl_context for_destructor;

__attribute__((constructor)) static void make(void) { for_destructor = new_context(); }

__attribute__((destructor)) static void tidy(void) {
    ok(clReleaseContext(for_destructor));
    printf("written with no newline");
}
#endif

#ifndef LIBRARY
static __attribute__((noinline)) void *leak(void *unused) {
    need(clCreateBuffer(for_handler, CL_MEM_READ_WRITE, 8, NULL, NULL));
    return unused;
}

SCENARIO(clean) { churn(for_handler, 100000); }

SCENARIO(returning) { leak(NULL); }

SCENARIO(exiting) {
    leak(NULL);
    exit(0);
}

SCENARIO(failing) {
    leak(NULL);
    exit(7);
}

SCENARIO(in_a_thread) {
    pthread_t thread;
    need(pthread_create(&thread, NULL, leak, NULL) == 0 && pthread_join(thread, NULL) == 0);
    need(setuid(getuid()) == 0);
}
#endif
