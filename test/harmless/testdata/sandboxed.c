/* sandboxed STEP...: takes the steps in order. After `exec` comes a path.
 * In its sandbox, any system call that no step makes is fatal. */
#include "case.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#define ALLOW(call) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_##call, 0, 1), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)

/* SET_BY says which of libc's functions sets the filter. */
static void set_filter(struct sock_filter *rules, size_t bytes) {
    const struct sock_fprog filter = {bytes / sizeof *rules, rules};
    const char *way = getenv("SET_BY") ? getenv("SET_BY") : "seccomp";
    need(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    if (!strcmp(way, "prctl")) need(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
    else if (!strcmp(way, "syscall")) need(syscall(SYS_prctl, PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
    else need(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &filter) == 0);
}

static void allow_everything(void) {
    struct sock_filter rule = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
    set_filter(&rule, sizeof rule);
}

/* The futex is the one call of cltrace's that an exec needs after OpenCL has been used. */
static void enter_sandbox(void) {
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        ALLOW(exit_group),
        ALLOW(execve),
        ALLOW(dup3),
        ALLOW(clone),
        ALLOW(set_robust_list),
        ALLOW(wait4),
        ALLOW(futex),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
    };
    set_filter(rules, sizeof rules);
}

/* Only the child goes on to the next step. */
static void go_on_in_child(void) {
    int status;
    if (fork() != 0) exit(wait(&status) > 0 && status == 0 ? 0 : 1);
}

int main(int count, char **words) {
    for (char **step = words + 1; step < words + count; step++) {
        if (!strcmp(*step, "use")) churn(NULL, 1);
        else if (!strcmp(*step, "leak")) new_buffer(NULL, 1);
        else if (!strcmp(*step, "open_sandbox")) allow_everything();
        else if (!strcmp(*step, "sandbox")) enter_sandbox();
        else if (!strcmp(*step, "fork")) go_on_in_child();
        else if (!strcmp(*step, "exec")) need(execl(step[1], "", NULL) == 0);
        else if (!strcmp(*step, "dup3")) dup3(1, 2, 0);
        else if (!strcmp(*step, "exit")) exit(0);
        else if (!strcmp(*step, "_exit")) _exit(0);
        else if (!strcmp(*step, "exit_group")) syscall(SYS_exit_group, 0);
        else if (!strcmp(*step, "quick_exit")) quick_exit(0);
        else need(!strcmp(*step, "return"));
    }
}
