#include "exit_begins.h"

#include <errno.h>
#include <signal.h>
#include <ucontext.h>

#include "internal/base/loaded.h"
#include "internal/stack/stacks.h"
#include "sandbox.h"
#include "shutdown.h"

static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};

/* What the program had for each signal. */
static struct sigaction own_actions[NSIG];

/* A caller's pc is a return address, which lies just after the instruction that it stands for. */
static struct caller interrupted(const mcontext_t *registers) {
#ifdef __x86_64__
    const greg_t *r = registers->gregs;
    return (struct caller){(uintptr_t)r[REG_RIP] + 1, (uintptr_t)r[REG_RSP], (uintptr_t)r[REG_RBP]};
#else
    return (struct caller){registers->pc + 1, registers->sp, registers->regs[29]};
#endif
}

static bool is_no_driver(const void *context, uintptr_t caller) {
    (void)context, (void)caller;
    return false;
}

static void record_fault(int number, struct caller at) {
    struct thread *thread = recording_thread();
    if (!thread || thread->finding) return; /* it may hold the lock that a new stack needs */
    struct loaded module;
    bool is_stray = !loaded_at(at.pc - 1, &module);
    uint32_t stack = stack_in_handler(thread, &at, is_no_driver, NULL);
    journal_append(&thread->writer, RECORD_FAULT, FIELDS(fault, (uint64_t)number, stack, is_stray));
}

/* Runs once, and leaves the signal to the program's own action: a fault happens again, and any other is sent again. */
static void on_fault(int number, siginfo_t *info, void *context) {
    int saved = errno;
    sigaction(number, &own_actions[number], NULL);
    record_fault(number, interrupted(&((ucontext_t *)context)->uc_mcontext));
    if (info->si_code <= 0) raise(number);
    errno = saved;
}

static void watch_faults(void) {
    for (const int *number = faults; number < faults + sizeof faults / sizeof *faults; number++) {
        struct sigaction *own = &own_actions[*number], ours = {.sa_sigaction = on_fault};
        if (sigaction(*number, NULL, own) != 0 || own->sa_handler == SIG_IGN) continue;
        /* The program's alternate stack may be too small for a walk, so it is used only where the program asks. */
        ours.sa_flags = SA_SIGINFO | (own->sa_flags & (SA_ONSTACK | SA_RESTART));
        sigfillset(&ours.sa_mask);
        sigaction(*number, &ours, NULL);
    }
}

void exit_begins(void) {
    if (!PEEK(trace.recording)) return;
    bool may_call_system = !may_be_sandboxed();
    if (may_call_system && is_vfork_child()) return;
    if (__atomic_exchange_n(&trace.header->exiting, 1, __ATOMIC_RELAXED)) return;
    int saved = errno;
    shutdown_begins();
    if (may_call_system) watch_faults();
    errno = saved;
}
