/* What differs between glibc, musl and Android's Bionic. */
#ifndef CLTRACE_LIBC_H
#define CLTRACE_LIBC_H

#include <link.h>

#include "base.h"

#pragma GCC visibility push(hidden)

/* musl defines no macro of its own. */
#ifdef __GLIBC__
#define LIBC_IS_GLIBC 1
#else
#define LIBC_IS_GLIBC 0
#endif

/* LIBC_LINKER_WORDS is how many of its own arguments the dynamic linker leaves before a program's, when it runs one. */
#ifdef __BIONIC__
#define LIBC_TEMP_FOLDER "/data/local/tmp"
#define LIBC_LINKER_WORDS 1
#else
#define LIBC_TEMP_FOLDER "/tmp"
#define LIBC_LINKER_WORDS 0
#endif

/* The signals from 32 on are the C library's own, and a program cannot block them. The first can stop its threads at
 * exit. The mask has the others, because setuid in one thread waits for every thread to take one of them. */
#define LIBC_STOP_SIGNAL 32
#define LIBC_OWN_SIGNALS ((LIBC_IS_GLIBC ? UINT64_C(1) : UINT64_C(3)) << 32)

/* False if the process is known never to have had a second thread. */
bool libc_may_have_threads(void);

/* A module's path as glibc gives it, which is empty for the program. */
const char *libc_module_path(const struct dl_phdr_info *module);

/* glibc's list of modules, which can be read without calling anything. It is NULL with the others. */
const struct link_map *libc_module_list(void);

/* Keeps this thread from being cancelled, and returns the state to restore. Bionic has no cancellation. */
int libc_hold_cancellation(void);
void libc_restore_cancellation(int state);

/* Has `handler` called, perhaps more than once, as main returns or exit is called. */
void libc_at_exit_start(void (*handler)(int status)); /* the status is 0 where it cannot be told */

/* Has `handler` called with the exit status, after every other exit handler and every destructor. If several threads
 * call exit, it is called in each, and it may be called more than once in one. */
void libc_at_last_exit(void (*handler)(int status));

/* How many threads that is sure to hold for. */
enum { LIBC_EXITING_THREADS = 8 };

/* The same for quick_exit, which does not pass its status on. */
void libc_at_quick_exit(void (*handler)(void));

/* Inside that last handler: writes out the streams' buffers, as exit is about to. */
void libc_flush(void);

/* Inside that last handler: finishes the exit with another status. */
_Noreturn void libc_change_exit(int status);

#pragma GCC visibility pop
#endif
