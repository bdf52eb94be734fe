/* The witness's process; see witness.go. It is a copy of a Go program, so it makes only plain system calls. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <errno.h> /* program_invocation_name */
#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* A signal for whatever is called cltrace, as from pkill, must not look like one for the group. */
static void change_name(void) {
    prctl(PR_SET_NAME, "signal-witness");
#ifndef __BIONIC__
    memset(program_invocation_name, ' ', strlen(program_invocation_name));
#endif
}

/* Answers each signal's number with whether that signal has come, and forgets it. */
static void answer(int socket) {
    for (unsigned char number; syscall(SYS_read, socket, &number, 1) == 1;) {
        uint64_t wanted = UINT64_C(1) << (number - 1);
        char has_come = syscall(SYS_rt_sigtimedwait, &wanted, NULL, &(struct timespec){0, 0}, sizeof wanted) > 0;
        syscall(SYS_write, socket, &has_come, 1);
    }
}

/* The witness keeps one end of a pair of sockets, and lives until the other is closed. It keeps no other descriptor:
 * with the run's lock, it would make a run whose cltrace has been killed look as if it were still going. */
void fork_witness(int its_end, int highest_descriptor) {
    uint64_t mask = UINT64_MAX;
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &mask, &mask, sizeof mask);
    if (syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0) == 0) {
        for (int fd = 0; fd <= highest_descriptor; fd++)
            if (fd != its_end) syscall(SYS_close, fd);
        change_name();
        answer(its_end);
        syscall(SYS_exit_group, 0);
    }
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask);
}
