#include "sandbox.h"

#include <stdarg.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "internal/base/next.h"
#include "internal/journal/trace.h"
#include "start.h"

static bool is_announced;

bool may_be_sandboxed(void) { return PEEK(is_announced); }

/* A call with no filter only asks what the kernel supports. */
static void announce(long filter) {
    if (!filter || may_be_sandboxed()) return;
    start_library();
    if (!is_vfork_child()) PUBLISH(is_announced, true);
}

EXPORT int prctl(int option, ...) {
    long values[4];
    va_list list;
    va_start(list, option);
    for (int i = 0; i < 4; i++) values[i] = va_arg(list, long);
    va_end(list);
    if (option == PR_SET_SECCOMP) announce(values[1]);
    return (int)syscall(SYS_prctl, option, values[0], values[1], values[2], values[3]);
}

/* libc has no function for `seccomp`, so libseccomp and browsers come through `syscall`, which is in syscall_entry.S.
 */
void *syscall_intercept(long number, int option, long mode, long filter) {
    enum { SET_MODE_FILTER = 1 };
    (void)mode;
    if (number == SYS_seccomp && option == SET_MODE_FILTER) announce(filter);
    if (number == SYS_prctl && option == PR_SET_SECCOMP) announce(filter);
    return REAL(syscall);
}
