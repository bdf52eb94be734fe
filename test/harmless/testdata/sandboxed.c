/* sandboxed STEP...: takes the steps in order. After `exec` comes a path.
 * In its sandbox, any system call that no step makes is fatal. */
#include "case.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#define ALLOW(call) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_##call, 0, 1), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)

static void give_up_privileges(void) { need(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0); }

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
    give_up_privileges();
    need(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &(struct sock_fprog){sizeof rules / sizeof *rules, rules}) == 0);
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
        else if (!strcmp(*step, "no_new_privileges")) give_up_privileges();
        else if (!strcmp(*step, "sandbox")) enter_sandbox();
        else if (!strcmp(*step, "fork")) go_on_in_child();
        else if (!strcmp(*step, "exec")) need(execl(step[1], "", NULL) == 0);
        else if (!strcmp(*step, "dup3")) dup3(1, 2, 0);
        else if (!strcmp(*step, "exit")) exit(0);
        else if (!strcmp(*step, "_exit")) _exit(0);
        else if (!strcmp(*step, "quick_exit")) quick_exit(0);
        else need(!strcmp(*step, "return"));
    }
}
