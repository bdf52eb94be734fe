/* What cltrace must do before Go's runtime starts. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <malloc.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

uint64_t first_ignored, first_blocked;

/* Go replaces both. These are raw calls, because a preloaded sanitizer's sigaction does not work yet. */
__attribute__((constructor)) static void note_signals(void) {
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, NULL, &first_blocked, sizeof first_blocked);
    for (int number = 1; number <= 64; number++) {
        struct {
            void (*handler)(int);
            uint64_t rest[3];
        } action;
        if (syscall(SYS_rt_sigaction, number, NULL, &action, sizeof first_blocked) == 0 && action.handler == SIG_IGN)
            first_ignored |= UINT64_C(1) << (number - 1);
    }
}

/* Go reserves far more than it uses, and would die with a dump and status 2, perhaps after the command has run. */
__attribute__((constructor)) static void check_address_space(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return;
    if (limit.rlim_cur < (rlim_t)1536 << 20) {
        fputs("cltrace: it needs 1.5 GiB of address space; put the limit on the program alone: "
              "cltrace run -- prlimit --as=N ./app\n", stderr);
        _exit(125);
    }
#ifdef M_ARENA_MAX
    mallopt(M_ARENA_MAX, 1); /* in glibc, each thread would reserve 64 MiB */
#endif
}
