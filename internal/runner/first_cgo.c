//go:build cgo

/* Notes the signals that cltrace was started ignoring and blocking, before Go replaces both. */
#include <signal.h>
#include <stddef.h>
#include <stdint.h>

uint64_t first_ignored, first_blocked;

__attribute__((constructor)) static void note_signals(void) {
    sigset_t mask;
    sigprocmask(SIG_BLOCK, NULL, &mask);
    for (int number = 1; number <= 64; number++) {
        struct sigaction action;
        uint64_t bit = UINT64_C(1) << (number - 1);
        if (sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN) first_ignored |= bit;
        if (sigismember(&mask, number) == 1) first_blocked |= bit;
    }
}
