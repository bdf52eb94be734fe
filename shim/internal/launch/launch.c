#include "launch.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../base/checkers.h"
#include "../base/file.h"
#include "../base/lock.h"
#include "../base/message.h"
#include "../base/system.h"
#include "plan.h"

/* An orphan would come back to such a program as its child. */
static bool adopts_orphans(void) {
    int is_subreaper = 0;
    return getpid() == 1 || (prctl(PR_GET_CHILD_SUBREAPER, &is_subreaper) == 0 && is_subreaper);
}

/* After unshare(CLONE_NEWPID), the launcher would become that namespace's pid 1, or the follower its child. */
static bool children_get_other_pids(void) {
    static const char path[] = "/proc/thread-self/ns/pid_for_children";
    struct stat own, theirs;
    if (!link_stat(path, &theirs) || !path_stat("/proc/thread-self/ns/pid", &own)) return false;
    return path_stat(path, &theirs) ? theirs.st_ino != own.st_ino : errno == ENOENT;
}

/* qemu-user refuses a clone with no exit signal. There the signal is taken back, if no other thread takes it first. */
static long start_and_wait(struct plan *plan, int *status) {
    uint64_t child_signal = UINT64_C(1) << (SIGCHLD - 1), pending = 0;
    int flags = plan->stays ? 0 : CLONE_VM | CLONE_VFORK;
    void *stack = plan->launcher_stack + LAUNCH_STACK_BYTES;
    long launcher = plan->clone(launcher_run, stack, flags, plan);
    bool signals = launcher < 0 && errno == EINVAL && !plan->stays;
    if (signals) {
        syscall(SYS_rt_sigpending, &pending, sizeof pending);
        launcher = plan->clone(launcher_run, stack, flags | SIGCHLD, plan);
    }
    if (launcher < 0 || plan->stays) return launcher;
    while (syscall(SYS_wait4, launcher, status, __WALL, NULL) < 0 && errno == EINTR) continue;
    if (signals && !(pending & child_signal))
        syscall(SYS_rt_sigtimedwait, &child_signal, NULL, &(struct timespec){0, 0}, sizeof child_signal);
    return launcher;
}

static const char *launch(const char *const *task, bool is_detached, int output, int error, int *status) {
    if (children_get_other_pids()) return "the program has given its children a pid namespace of their own";
    struct plan *plan = allocate(sizeof *plan);
    if (!plan) return strerror(errno);
    plan->streams[0] = is_detached ? output : -1;
    plan->streams[1] = output;
    plan->streams[2] = error;
    plan->is_detached = is_detached;
    plan->stays = is_detached && adopts_orphans();
    plan->awaits_kill = is_detached && !plan->stays && valgrind_may_run;
    bool started = plan_task(plan, task);
    if (started) {
        uint64_t mask = signals_block();
        started = start_and_wait(plan, status) > 0;
        signals_restore(mask);
    }
    int cause = errno;
    deallocate(plan, sizeof *plan);
    return started ? NULL : strerror(cause);
}

const char *launch_detached(const char *const *task, int log) { return launch(task, true, log, log, NULL); }

int launch_and_wait(const char *const *task) {
    int status = -1;
    launch_locate();
    launch(task, false, standard_descriptor(1), standard_descriptor(2), &status);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

/* The launcher leads the session, which tells it from a parent that has adopted this process already. */
void launch_arrived(void) {
    prctl(PR_SET_NAME, "cltrace-follow");
    if (getenv(ORPHAN_VARIABLE) && getppid() == getsid(0) && getppid() > 0) kill(getppid(), SIGKILL);
}
