/* outside SCENARIO [ARGUMENT]: programs that would notice a follower, or that make its work hard. Each prints "done".
 */
#include "case.h"

#include <dirent.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

static char **arguments;

static void leak(int buffers) {
    cl_context context = new_context();
    while (buffers--) new_buffer(context, 100);
    ok(clReleaseContext(context));
}

static void pause_for_test(void) {
    char byte;
    printf("%d\n", getpid());
    fflush(stdout);
    need(read(0, &byte, 1) == 1);
}

static int entries_in(const char *path) {
    DIR *folder = opendir(path);
    int count = 0;
    need(folder);
    while (readdir(folder)) count++;
    closedir(folder);
    return count;
}

static void expect_no_child(void) {
    sigset_t pending;
    need(sigpending(&pending) == 0 && !sigismember(&pending, SIGCHLD));
    need(waitpid(-1, NULL, WNOHANG) == -1 && errno == ECHILD);
}

static void block_sigchld(void) {
    sigset_t child;
    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    sigprocmask(SIG_BLOCK, &child, NULL);
}

static void unnoticed(void) {
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = 200;
    need(setrlimit(RLIMIT_NOFILE, &limit) == 0);
    block_sigchld();
    int descriptors = entries_in("/proc/self/fd"), threads = entries_in("/proc/self/task");
    cl_context context = new_context();
    churn(context, 200000);
    need(entries_in("/proc/self/fd") == descriptors && entries_in("/proc/self/task") == threads);
    need(getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur == 200);
    expect_no_child();
    ok(clReleaseContext(context));
}

static void subreaper(void) {
    need(prctl(PR_SET_CHILD_SUBREAPER, 1) == 0);
    unnoticed();
}

static void large_subreaper(void) {
    enum { BYTES = 64 << 20 };
    need(mmap(NULL, BYTES, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0) != MAP_FAILED);
    need(prctl(PR_SET_CHILD_SUBREAPER, 1) == 0);
    leak(0);
    pause_for_test();
}

static void subreaper_calls_exec(void) {
    subreaper();
    execl(arguments[0], arguments[0], "after_exec", NULL);
}

static void after_exec(void) {
    pause_for_test();
    expect_no_child();
}

static void closes_its_output(void) {
    leak(1);
    puts("done");
    fclose(stdout);
    fclose(stderr);
    pause();
}

static void workers(void) {
    cl_context context = new_context();
    for (int i = 1; i <= 3; i++) {
        int status;
        if (fork() == 0) {
            for (int j = 0; j < i; j++) new_buffer(context, 100);
            if (i == 3) pause_for_test();
            exit(0);
        }
        need(wait(&status) > 0 && WEXITSTATUS(status) == 23);
    }
    ok(clReleaseContext(context));
}

static void sleeping_workers(void) {
    int ready[2], go[2];
    char byte;
    cl_context context = new_context();
    need(pipe(ready) == 0 && pipe(go) == 0);
    for (int i = 0; i < 60; i++) {
        if (fork() == 0) {
            close(go[1]);
            churn(context, 1);
            need(write(ready[1], "", 1) == 1);
            _exit((int)read(go[0], &byte, 1));
        }
        need(read(ready[0], &byte, 1) == 1);
    }
    pause_for_test();
    close(go[1]);
    while (wait(NULL) > 0) continue;
    ok(clReleaseContext(context));
}

static void drops_privileges(void) {
    leak(0);
    need(chroot(".") == 0 && setgid(54321) == 0 && setuid(54321) == 0);
    leak(2);
}

static void exits_quickly(void) {
    leak(2);
    puts("done");
    fflush(stdout);
    quick_exit(0);
}

static void skips_exit_handlers(void) {
    leak(atoi(arguments[2]));
    puts("done");
    fflush(stdout);
    _exit(0);
}

static void vfork_child_exits(void) {
    cl_context context = new_context();
    int status;
    if (vfork() == 0) exit(0);
    need(wait(&status) > 0 && status == 0);
    for (int i = 0; i < 2; i++) new_buffer(context, 100);
    ok(clReleaseContext(context));
}

static void vfork_child_exits_first(void) {
    if (vfork() == 0) exit(0);
    need(wait(NULL) > 0);
    leak(2);
}

static void vfork_child_exits_quickly(void) {
    leak(2);
    if (vfork() == 0) quick_exit(0);
    int status;
    need(wait(&status) > 0 && status == 0);
}

static void has_two_users(void) {
    need(seteuid(54321) == 0);
    leak(2);
}

static void filter(int call, unsigned action) {
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, (unsigned)call, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, action),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    need(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    need(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, rules}) == 0);
}

static void sandboxes_itself(void) {
    cl_context context = new_context();
    churn(context, 1);
    filter(SYS_openat, SECCOMP_RET_KILL_PROCESS);
    filter(SYS_clone, SECCOMP_RET_KILL_PROCESS);
    filter(SYS_execve, SECCOMP_RET_KILL_PROCESS);
    churn(context, 400);
    for (int i = 0; i < 2; i++) new_buffer(context, 100);
    ok(clReleaseContext(context));
}

static void cannot_kill(void) {
    filter(SYS_kill, SECCOMP_RET_ERRNO | EPERM);
    leak(2);
}

/* Runs the rest of the arguments as on a file system that cannot reserve blocks. */
static void without_fallocate(void) {
    filter(SYS_fallocate, SECCOMP_RET_ERRNO | EOPNOTSUPP);
    execvp(arguments[2], arguments + 2);
}

static void cannot_exec(void) {
    filter(SYS_execve, SECCOMP_RET_ERRNO | EPERM);
    leak(0);
}

/* Runs the rest of the arguments as on a file system with no locks. */
static void without_locks(void) {
    filter(SYS_flock, SECCOMP_RET_ERRNO | ENOSYS);
    execvp(arguments[2], arguments + 2);
}

/* The first argument is how many of three buffers the daemon releases, or "pause".
   With a second one, the parent leaves by exit and not by daemon()'s _exit. */
static void becomes_a_daemon(void) {
    cl_context context = new_context();
    cl_mem buffers[3];
    for (int i = 0; i < 3; i++) buffers[i] = new_buffer(context, 100);
    pid_t parent = getpid();
    if (!arguments[3]) need(daemon(1, 1) == 0);
    else if (fork() != 0) exit(0);
    else need(setsid() > 0);
    while (getppid() == parent) usleep(1000);
    bool pauses = !strcmp(arguments[2], "pause");
    if (pauses) pause_for_test();
    for (int i = 0; i < (pauses ? 3 : atoi(arguments[2])); i++) ok(clReleaseMemObject(buffers[i]));
    ok(clReleaseContext(context));
}

/* The parent releases one of three buffers after the fork, and the daemon the rest. */
static void shares_releases_with_its_daemon(void) {
    cl_context context = new_context();
    cl_mem buffers[] = {new_buffer(context, 100), new_buffer(context, 100), new_buffer(context, 100)};
    pid_t parent = getpid();
    if (fork() != 0) {
        ok(clReleaseMemObject(buffers[0]));
        _exit(0);
    }
    need(setsid() > 0);
    while (getppid() == parent) usleep(1000);
    for (int i = 1; i < 3; i++) ok(clReleaseMemObject(buffers[i]));
    ok(clReleaseContext(context));
}

/* A worker releases its own copies, which does nothing for the parent's. */
static void worker_releases_copies(void) {
    cl_context context = new_context();
    cl_mem buffers[] = {new_buffer(context, 100), new_buffer(context, 100)};
    ok(clReleaseContext(context));
    if (fork() == 0) {
        for (int i = 0; i < 2; i++) ok(clReleaseMemObject(buffers[i]));
        _exit(0);
    }
    need(wait(NULL) > 0);
}

/* The child stays in the session and never calls OpenCL, so it is no daemon. */
static void leaves_a_child_behind(void) {
    int ends[2];
    char byte;
    leak(2);
    need(pipe(ends) == 0);
    if (fork() != 0) return;
    close(ends[1]);
    _exit((int)read(ends[0], &byte, 1));
}

static void locks_its_memory(void) {
    long size, resident;
    need(mlockall(MCL_CURRENT) == 0);
    need(fscanf(fopen("/proc/self/statm", "r"), "%ld %ld", &size, &resident) == 2);
    printf("%ld ", resident * sysconf(_SC_PAGESIZE));
}

#define SCENARIO(name) \
    { #name, name }

int main(int count, char **given) {
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {
        SCENARIO(unnoticed),
        SCENARIO(subreaper),
        SCENARIO(large_subreaper),
        SCENARIO(subreaper_calls_exec),
        SCENARIO(after_exec),
        SCENARIO(closes_its_output),
        SCENARIO(workers),
        SCENARIO(drops_privileges),
        SCENARIO(exits_quickly),
        SCENARIO(vfork_child_exits),
        SCENARIO(sandboxes_itself),
        SCENARIO(cannot_exec),
        SCENARIO(without_locks),
        SCENARIO(becomes_a_daemon),
        SCENARIO(worker_releases_copies),
        SCENARIO(leaves_a_child_behind),
        SCENARIO(locks_its_memory),
        SCENARIO(vfork_child_exits_first),
        SCENARIO(vfork_child_exits_quickly),
        SCENARIO(has_two_users),
        SCENARIO(skips_exit_handlers),
        SCENARIO(sleeping_workers),
        SCENARIO(cannot_kill),
        SCENARIO(without_fallocate),
        SCENARIO(shares_releases_with_its_daemon),
    };
    arguments = given;
    for (size_t i = 0; count > 1 && i < sizeof scenarios / sizeof *scenarios; i++) {
        if (strcmp(given[1], scenarios[i].name) != 0) continue;
        scenarios[i].run();
        return puts("done") < 0;
    }
    return 99;
}
