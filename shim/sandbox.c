#include "sandbox.h"

#include <stdarg.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "internal/journal/trace.h"
#include "start.h"

static bool is_announced;

bool may_be_sandboxed(void) { return PEEK(is_announced); }

void sandbox_announce(long filter) {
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
    if (option == PR_SET_SECCOMP) sandbox_announce(values[1]);
    return (int)syscall(SYS_prctl, option, values[0], values[1], values[2], values[3]);
}
