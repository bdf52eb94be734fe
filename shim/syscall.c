/* What the program does through libc's `syscall`, whose entry is in syscall_entry.S. */
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "internal/base/next.h"
#include "sandbox.h"

/* libc has no function for `seccomp`, so libseccomp and browsers come this way. */
void *syscall_intercept(long number, int first, long second, long third) {
    enum { SET_MODE_FILTER = 1 };
    (void)second;
    if (number == SYS_seccomp && first == SET_MODE_FILTER) sandbox_announce(third);
    if (number == SYS_prctl && first == PR_SET_SECCOMP) sandbox_announce(third);
    if (number == SYS_exit_group) _exit(first); /* ours, so that a gate is judged */
    return REAL(syscall);
}
