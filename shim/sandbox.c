#include "sandbox.h"

#include <stdarg.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "internal/journal/trace.h"
#include "start.h"

static bool is_announced;

bool may_be_sandboxed(void) { return PEEK(is_announced); }

/* libseccomp installs its filter by a system call of its own, but first gives up new privileges through this. */
EXPORT int prctl(int option, ...) {
    unsigned long values[4];
    va_list list;
    va_start(list, option);
    for (int i = 0; i < 4; i++) values[i] = va_arg(list, unsigned long);
    va_end(list);
    if ((option == PR_SET_NO_NEW_PRIVS || option == PR_SET_SECCOMP) && !may_be_sandboxed()) {
        start_library();
        if (!is_vfork_child()) PUBLISH(is_announced, true);
    }
    return (int)syscall(SYS_prctl, option, values[0], values[1], values[2], values[3]);
}
