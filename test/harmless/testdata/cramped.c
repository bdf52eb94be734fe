/* cramped SCENARIO: places where a program leaves little room for cltrace's wrappers of libc. */
#include "case.h"

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

static void exit_from_sandbox(void) {
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
    };
    struct sock_fprog filter = {sizeof steps / sizeof *steps, steps};
    need(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
    _exit(0);
}

static void forbid_handlers(void) {
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_rt_sigaction, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {sizeof steps / sizeof *steps, steps};
    need(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &filter) == 0);
}

static char *volatile handlers_frame;

static void start_reporter(int number) {
    (void)number;
    if (handlers_frame) execlp("true", "true", NULL);
    handlers_frame = __builtin_frame_address(0);
}

/* A crash handler's stack of 8 KiB has about 4 left. The first signal shows how much this CPU's registers take. */
static void exec_from_handler(void) {
    enum { BYTES = 1 << 17, LEFT = 4096 };
    char *pages = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    need(sigaltstack(&(stack_t){.ss_sp = pages, .ss_size = BYTES}, NULL) == 0);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = start_reporter, .sa_flags = SA_ONSTACK}, NULL);
    raise(SIGUSR1);
    size_t used = (size_t)(pages + BYTES - handlers_frame), guard = BYTES / 2;
    need(mprotect(pages, guard, PROT_NONE) == 0);
    need(sigaltstack(&(stack_t){.ss_sp = pages, .ss_size = guard + LEFT + used}, NULL) == 0);
    raise(SIGUSR1);
}

static void in_child(void (*work)(void)) {
    if (fork() == 0) work(), _exit(1);
    int status;
    need(wait(&status) > 0 && status == 0);
}

/* As if a thread that copies the messages elsewhere had fallen behind. */
static void leak_with_full_pipe(void) {
    int ends[2];
    need(pipe2(ends, O_NONBLOCK) == 0 && dup2(ends[1], 2) == 2);
    while (write(2, "................", 16) > 0) continue;
    need(fcntl(2, F_SETFL, 0) == 0);
    new_buffer(NULL, 1);
}

int main(int count, char **words) {
    need(count == 2);
    churn(NULL, 1);
    if (strcmp(words[1], "sandbox") == 0) in_child(exit_from_sandbox);
    else if (strcmp(words[1], "handler") == 0) in_child(exec_from_handler);
    else if (strcmp(words[1], "no_handlers") == 0) forbid_handlers();
    else leak_with_full_pipe();
}
