#include "stop.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

#include "../base/message.h"
#include "../journal/follower.h"

RESET_BY_FORK static bool has_warned;

/* A driver that compiles with LLVM has LLVM's crash handler, which puts back the handler before it and returns, so
 * that the fault happens again. A debugger keeps the signal from any handler, and so stops only once. */
static void trap(void) {
    struct sigaction before, after;
    sigaction(SIGTRAP, NULL, &before);
    raise(SIGTRAP);
    sigaction(SIGTRAP, NULL, &after);
    if (after.sa_handler != before.sa_handler) raise(SIGTRAP);
}

void stop_ask_follower(const struct call *call) {
    int saved = errno;
    struct answer answer;
    const char *fault = follower_ask(REQUEST_OFFENCE, call->site, &answer);
    if (fault && !__atomic_exchange_n(&has_warned, true, __ATOMIC_RELAXED))
        warn("--stop-on-error does nothing in pid %d, because %s", getpid(), fault);
    bool is_wrong = answer.result > 0;
    if (answer.data) write_standard(STDERR_FILENO, answer.data, answer.bytes);
    answer_free(&answer);
    if (is_wrong) {
        warn("%s shows an error, so --stop-on-error raises SIGTRAP", call->row->name);
        trap();
    }
    errno = saved;
}
