/* What runs between the clone and the exec. All signals are blocked throughout. */
#include "plan.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../base/file.h"
#include "../base/system.h"

enum { STATUS_CANNOT_RUN = 126, LARGEST_PAGE = 1 << 16, DESCRIPTORS_TRIED = 1 << 16 };

/* Returns false if there is no /proc to list them. close_range would do, but older filters refuse it. */
static bool close_listed_descriptors(void) {
    struct entry {
        uint64_t inode, next;
        unsigned short bytes;
        char type, name[];
    };
    uint64_t entries[512];
    int folder = file_open("/proc/self/fd", O_RDONLY | O_DIRECTORY);
    if (folder < 0) return false;
    for (long size; (size = syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0;) {
        for (long at = 0; at < size;) {
            const struct entry *entry = (const void *)((char *)entries + at);
            int fd = 0;
            for (const char *digit = entry->name; *digit >= '0'; digit++) fd = fd * 10 + *digit - '0';
            if (fd > 2 && fd != folder) file_close(fd);
            at += entry->bytes;
        }
    }
    file_close(folder);
    return true;
}

static void take_streams(const struct plan *plan) {
    for (int fd = 0; fd < 3; fd++) {
        int source = plan->streams[fd] < 0 ? file_open("/dev/null", O_RDWR) : plan->streams[fd];
        if (source != fd) syscall(SYS_dup3, source, fd, 0);
        syscall(SYS_fcntl, fd, F_SETFD, 0);
    }
    file_close(3); /* the program may have used them all up */
    if (close_listed_descriptors()) return;
    for (int fd = 3; fd < DESCRIPTORS_TRIED; fd++) file_close(fd);
}

/* A soft limit that the program has set is meant for itself. */
static void lift_limits(void) {
    static const int limits[] = {RLIMIT_AS, RLIMIT_DATA, RLIMIT_NPROC, RLIMIT_NOFILE, RLIMIT_FSIZE, RLIMIT_CPU};
    for (size_t i = 0; i < sizeof limits / sizeof *limits; i++) {
        uint64_t limit[2];
        if (syscall(SYS_prlimit64, 0, limits[i], NULL, limit) != 0) continue;
        limit[0] = limit[1];
        syscall(SYS_prlimit64, 0, limits[i], limit, NULL);
    }
}

/* With ids that differ, exec would run the dynamic linker as it runs a set-id program, and that refuses the library. */
static void settle_ids(void) {
    long user = syscall(SYS_geteuid), group = syscall(SYS_getegid);
    if (group != syscall(SYS_getgid)) syscall(SYS_setresgid, group, group, group);
    if (user != syscall(SYS_getuid)) syscall(SYS_setresuid, user, user, user);
}

static void write_text(const char *text) {
    size_t length = 0;
    while (((const volatile char *)text)[length]) length++; /* a sanitizer's strlen may need a lock */
    file_write(2, text, length);
}

static int fail(const char *what) {
    const char *cause = errno == EAGAIN || errno == ENOMEM  ? ": a limit on processes or memory was reached\n"
                        : errno == EPERM || errno == EACCES ? ": it is not permitted\n"
                                                            : ": it cannot be run here\n";
    write_text(what);
    write_text(cause);
    return STATUS_CANNOT_RUN;
}

static int execute(void *data) {
    const struct plan *plan = data;
    syscall(SYS_execve, plan->linker, plan->words, plan->environment);
    if (errno == ENOEXEC && plan->emulated_words[0])
        syscall(SYS_execve, "/proc/thread-self/exe", plan->emulated_words, plan->environment);
    return fail(plan->linker);
}

struct range {
    uintptr_t low, high;
};

static struct range around(uintptr_t low, uintptr_t high) {
    return (struct range){(low - LARGEST_PAGE) & -(uintptr_t)LARGEST_PAGE,
                          (high + 2 * LARGEST_PAGE) & -(uintptr_t)LARGEST_PAGE};
}

/* A copy of the program's memory would come to cost as much as the program, and would keep its devices open. What
 * stays is the code that runs here, its thread's own storage, and the vDSO, which the kernel may refuse to unmap. */
static void drop_memory(const struct plan *plan) {
    uintptr_t self = (uintptr_t)pthread_self(), vdso = getauxval(AT_SYSINFO_EHDR);
    uintptr_t page = getauxval(AT_PAGESZ), top = (getauxval(AT_EXECFN) + page - 1) & -page;
    const struct range kept[] = {
        around((uintptr_t)__ehdr_start, (uintptr_t)_end),
        around(plan->libc_low, plan->libc_high),
        around((uintptr_t)plan, (uintptr_t)(plan + 1)),
        around((uintptr_t)&errno, (uintptr_t)&errno),
        around(self, self),
        around(vdso, vdso),
    };
    for (uintptr_t at = 0; at < top;) {
        struct range next = {top, top};
        for (size_t i = 0; i < sizeof kept / sizeof *kept; i++)
            if (kept[i].high > at && kept[i].low < next.low) next = kept[i];
        if (next.low > at) syscall(SYS_munmap, at, next.low - at);
        at = next.high;
    }
}

/* The task kills the launcher once it runs. One that has ended, or may not send signals, never will. */
static void await_kill(long task) {
    for (int round = 0; round < 500 && syscall(SYS_wait4, task, NULL, WNOHANG, NULL) == 0; round++) nap(10000);
}

int launcher_run(void *data) {
    struct plan *plan = data;
    long program = syscall(SYS_getppid);
    /* In a session of its own, the task is spared what the terminal or a script sends to the program's group. */
    syscall(SYS_setsid);
    syscall(SYS_prctl, PR_SET_NAME, "cltrace-launch");
    syscall(SYS_rt_sigaction, SIGCHLD, (const uint64_t[4]){(uintptr_t)SIG_DFL}, NULL, sizeof(uint64_t));
    syscall(SYS_chdir, settings.first_folder);
    syscall(SYS_umask, syscall(SYS_umask, 0) & 077); /* it must be able to read its own files */
    take_streams(plan);
    lift_limits();
    settle_ids();
    long task = plan->clone(execute, plan->task_stack + LAUNCH_STACK_BYTES, CLONE_VM | CLONE_VFORK | SIGCHLD, plan);
    int status = task < 0 ? fail("a new process") << 8 : 0;
    if (plan->is_detached && !plan->stays) {
        if (plan->awaits_kill) await_kill(task);
        return 0;
    }
    if (plan->stays) {
        for (int fd = 0; fd < 3; fd++) file_close(fd);
        drop_memory(plan);
    }
    if (task > 0) syscall(SYS_wait4, task, &status, 0, NULL);
    /* If the program has called exec since, the kernel would send it SIGCHLD for this process after all. */
    while (plan->stays && syscall(SYS_getppid) == program) nap(100000);
    return WIFEXITED(status) ? WEXITSTATUS(status) : STATUS_CANNOT_RUN;
}
