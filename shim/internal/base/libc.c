#include "libc.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "loaded.h"
#include "next.h"
#include "settings.h"
#include "system.h"

static void (*last_handler)(int status), (*first_handler)(int status);

/* Only musl and Bionic need these two. */
static bool is_preloaded;
static int exit_status;

static void begin_exit(int status) {
    is_preloaded = true;
    exit_status = status;
    if (first_handler) first_handler(status);
}

bool libc_may_have_threads(void) {
    extern char __libc_single_threaded __attribute__((weak));
    return !&__libc_single_threaded || !__libc_single_threaded;
}

EXPORT void exit(int status) {
    begin_exit(status);
    REAL(exit)(status);
    __builtin_unreachable();
}

#if defined(__GLIBC__)

const char *libc_module_path(const struct dl_phdr_info *module) { return module->dlpi_name; }

const struct link_map *libc_module_list(void) { return _r_debug.r_map; }

static void at_main_threads_end(void *unused) {
    (void)unused;
    first_handler(0);
}

/* A return from main does not pass through our exit. But exit first runs its thread's destructors, and nothing else
 * runs those of the main thread. The function is looked up, because the glibc that we are built with may lack it. */
void libc_at_exit_start(void (*handler)(int status)) {
    first_handler = handler;
    int (*at_threads_end)(void (*)(void *), void *, void *) = loaded_next("__cxa_thread_atexit_impl");
    if (at_threads_end && own_thread_id() == getpid()) at_threads_end(at_main_threads_end, NULL, &first_handler);
}

static bool destructors_due, came_early;

static void at_exit(int status, void *unused) {
    (void)unused;
    if (destructors_due && settings.is_behind_libc) came_early = true;
    else last_handler(status);
}

/* Handlers run newest first, and one that is registered while libraries load is older than the handler that runs the
 * destructors. Threads that exit together share the list out, and one that finds it empty ends the process at once. */
void libc_at_last_exit(void (*handler)(int status)) {
    last_handler = handler;
    for (int i = 0; i < LIBC_EXITING_THREADS; i++) REAL(on_exit)(at_exit, NULL);
}

/* After a child of vfork has called exit, the dynamic linker may run constructors again, but no destructor. */
__attribute__((constructor)) static void at_load(void) {
    static bool has_run;
    if (!has_run) destructors_due = true;
    has_run = true;
}

/* As a layer alone we are loaded late, so our handler comes too early. One registered now follows the destructors. */
__attribute__((destructor)) static void at_unload(void) {
    destructors_due = false;
    if (came_early) libc_at_last_exit(last_handler);
}

void libc_at_quick_exit(void (*handler)(void)) {
    ((int (*)(void (*)(void), void *))loaded_next("__cxa_at_quick_exit"))(handler, NULL);
}

/* This closes nothing. fflush(NULL) could wait for ever on a thread that is reading, which exit does not. */
void libc_flush(void) { fcloseall(); }

void libc_change_exit(int status) { exit(status); }

#else

const char *libc_module_path(const struct dl_phdr_info *module) {
    return !module->dlpi_name || (uintptr_t)module->dlpi_phdr == getauxval(AT_PHDR) ? "" : module->dlpi_name;
}

const struct link_map *libc_module_list(void) { return NULL; }

/* These libraries tell no handler the status, so it is taken from main and from exit. As a layer alone we see neither,
 * and cannot come last either, so the handler is not called. */
typedef int main_function(int count, char **words, char **environment);
static main_function *real_main;

void libc_at_exit_start(void (*handler)(int status)) { first_handler = handler; }

static int watched_main(int count, char **words, char **environment) {
    int status = real_main(count, words, environment);
    begin_exit(status);
    return status;
}

static main_function *watch(main_function *program) {
    is_preloaded = true;
    real_main = program;
    return watched_main;
}

static void at_exit(void) {
    if (is_preloaded && last_handler) last_handler(exit_status);
}

void libc_at_quick_exit(void (*handler)(void)) { at_quick_exit(handler); }

void libc_flush(void) { fflush(NULL); }

/* A second exit would deadlock on the first one's lock. */
void libc_change_exit(int status) {
    libc_flush();
    _exit(status);
}

#if defined(__BIONIC__)

/* Bionic runs the library as a program only if its thread-local storage has a program's alignment. */
__attribute__((used, aligned(64))) static THREAD_LOCAL char aligns_storage;

EXPORT void __libc_init(void *stack, void *unused, main_function *program, const void *structors) {
    REAL(__libc_init)(stack, unused, watch(program), structors);
}

/* Bionic's exit runs handlers alone, newest first, and a preload starts before the program's libraries. */
void libc_at_last_exit(void (*handler)(int status)) {
    last_handler = handler;
    atexit(at_exit);
}

#else

EXPORT int __libc_start_main(main_function *program, int count, char **words, void *init, void *fini, void *linker) {
    return REAL(__libc_start_main)(watch(program), count, words, init, fini, linker);
}

/* musl runs destructors after all handlers, and a preload's come last. */
void libc_at_last_exit(void (*handler)(int status)) { last_handler = handler; }

__attribute__((destructor)) static void at_unload(void) { at_exit(); }

#endif
#endif

int libc_hold_cancellation(void) {
    int state = 0;
#ifndef __BIONIC__
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
#endif
    return state;
}

void libc_restore_cancellation(int state) {
#ifndef __BIONIC__
    pthread_setcancelstate(state, NULL);
#endif
    (void)state;
}
