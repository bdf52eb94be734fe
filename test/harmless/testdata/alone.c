/* The main thread records alone until cltrace gives it a view of its own, and another thread then breaks in at full
 * speed. That is repeated until the views are used up. It leaks one buffer, and prints how many it made.
 *
 *   alone signals    a timer's handler makes calls too
 *   alone forbidden  the other thread may not move pages over others, so it cannot close the view */
#include "case.h"
#include "views.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>

enum { BURST = 2000, MOST_BURSTS = 20000 };

static unsigned long made;
static int is_forbidden, has_begun;

/* Libraries such as UCX put their own in the C library's place, and some get it wrong. */
void *mremap(void) { abort(); }

static void burst(int pairs) {
    churn(NULL, pairs);
    __atomic_add_fetch(&made, pairs, __ATOMIC_RELAXED);
}

static void on_alarm(int number) {
    (void)number;
    burst(1);
}

static void forbid_moving_pages(void) {
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mremap, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOMEM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {sizeof steps / sizeof *steps, steps};
    need(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
}

static void *break_in(void *unused) {
    if (is_forbidden) forbid_moving_pages();
    __atomic_store_n(&has_begun, 1, __ATOMIC_RELEASE);
    burst(10 * BURST);
    return unused;
}

static void take_turn(void) {
    for (int before = journal_mappings(), bursts = 0; journal_mappings() == before; bursts++) {
        need(bursts < MOST_BURSTS);
        burst(BURST);
    }
    pthread_t other;
    has_begun = 0;
    need(pthread_create(&other, NULL, break_in, NULL) == 0);
    while (!__atomic_load_n(&has_begun, __ATOMIC_ACQUIRE)) burst(100);
    /* Together they stay well within one lap of the ring, however long either waits for a CPU. A handler that returns
     * to a record from a lap ago ends the trace, as unfinished.c shows. */
    burst(10 * BURST);
    need(pthread_join(other, NULL) == 0);
}

int main(int argc, char **argv) {
    is_forbidden = argc > 1 && strcmp(argv[1], "forbidden") == 0;
    new_buffer(NULL, 1);
    if (argc > 1 && strcmp(argv[1], "signals") == 0) {
        signal(SIGALRM, on_alarm);
        setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
    }
    need(journal_mappings() > 1);
    do take_turn();
    while (!is_forbidden && journal_mappings() > 1);
    signal(SIGALRM, SIG_IGN);
    burst(BURST);
    printf("%lu\n", 1 + made);
}
