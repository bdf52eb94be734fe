#include "other_threads.h"

#include <errno.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "internal/base/libc.h"
#include "internal/base/message.h"
#include "internal/base/system.h"

/* A thread that is held may have a lock that the driver needs for --release-leaks. */
enum { PATIENCE_SECONDS = 30, SECOND = 1000000 };

RESET_BY_FORK static long exiting_thread;
static int exit_status;
static bool are_released;

static bool is_exiting_thread(void) { return own_thread_id() == PEEK(exiting_thread); }

void other_threads_give_way(void) {
    while (PEEK(exiting_thread) && !is_exiting_thread()) nap(SECOND);
}

void other_threads_take_turns(bool has_failed) {
    RESET_BY_FORK static bool has_begun;
    static THREAD_LOCAL bool has_had_turn;
    if (!has_had_turn && __atomic_exchange_n(&has_begun, true, __ATOMIC_ACQ_REL) && !has_failed) nap(SECOND);
    has_had_turn = true;
    other_threads_give_way();
}

/* Returns a second after our work is done, and says whether it is. */
static bool await_release(void) {
    for (int waited = 0; waited < PATIENCE_SECONDS && !PEEK(are_released); waited++) nap(SECOND);
    nap(SECOND);
    return __atomic_exchange_n(&are_released, true, __ATOMIC_ACQ_REL);
}

static void on_fault(int number) {
    if (!(is_exiting_thread() ? PEEK(are_released) : await_release()))
        warn("signal %d cut short what cltrace does at exit in pid %d; `cltrace report` can read the trace", number,
             getpid());
    syscall(SYS_exit_group, exit_status);
}

void other_threads_exclude(int status) {
    static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};
    long none = 0;
    __atomic_compare_exchange_n(&exiting_thread, &none, own_thread_id(), false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
    other_threads_give_way();
    exit_status = status;
    struct sigaction action = {.sa_handler = on_fault, .sa_flags = SA_ONSTACK};
    sigfillset(&action.sa_mask);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) sigaction(faults[i], &action, NULL);
}

/* A sandbox may forbid listing the threads, so the signal is sent to the process. The kernel gives each copy to a
 * thread that has not taken one yet, and each of those sends more. */
static void stop_two_more(void) {
    siginfo_t info = {.si_signo = LIBC_STOP_SIGNAL, .si_code = SI_QUEUE};
    for (int i = 0; i < 2; i++) syscall(SYS_rt_sigqueueinfo, getpid(), LIBC_STOP_SIGNAL, &info);
}

static void on_stop(int number) {
    (void)number;
    if (PEEK(are_released) || is_exiting_thread()) return;
    int saved = errno;
    stop_two_more();
    await_release();
    errno = saved;
}

/* libc refuses a handler for its own signal. So this copies a fault's, with the code that returns from a handler. */
static bool catch_stop_signal(void) {
    struct {
        void (*handler)(int);
        uint64_t flags, restorer, mask;
    } action;
    if (syscall(SYS_rt_sigaction, SIGTRAP, NULL, &action, sizeof action.mask) != 0) return false;
    action.handler = on_stop;
    action.flags |= SA_RESTART;
    action.mask = UINT64_MAX;
    return syscall(SYS_rt_sigaction, LIBC_STOP_SIGNAL, &action, NULL, sizeof action.mask) == 0;
}

static uint64_t bit_of(int number) { return UINT64_C(1) << (number - 1); }

/* The program's timers must not fire either. Only somebody who wants it to end is still heard. */
void other_threads_stop(void) {
    uint64_t blocked = ~(bit_of(SIGHUP) | bit_of(SIGINT) | bit_of(SIGQUIT) | bit_of(SIGTERM) | bit_of(SIGSEGV) |
                         bit_of(SIGBUS) | LIBC_OWN_SIGNALS);
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &blocked, NULL, sizeof blocked);
    if (libc_may_have_threads() && catch_stop_signal()) stop_two_more();
}

void other_threads_release_soon(int status) {
    exit_status = status;
    PUBLISH(are_released, true);
}
