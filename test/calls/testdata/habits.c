/* Things that programs do, and that must work the same when traced. */
#include "scenario.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <setjmp.h>
#include <spawn.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <ucontext.h>

/* Enough to fill the journal, so that the follower must make room. */
enum { FLOOD = 200000 };

static cl_context context;

static void *leak(void *unused) {
    need(clCreateBuffer(context, CL_MEM_READ_WRITE, 8, NULL, NULL));
    return unused;
}

/* The mock driver touches neither, so whatever changes them is cltrace. */
SCENARIO(errno_and_dlerror) {
    need(!dlopen("/no/such/library", RTLD_NOW));
    errno = EDOM;
    context = new_context();
    ok(clReleaseCommandQueue(new_queue(context)));
    need(extension(clImportMemoryARM));
    churn(context, FLOOD);
    leak(NULL);
    ok(clReleaseContext(context));
    need(errno == EDOM);
    puts(dlerror());
}

static int entries(const char *path) {
    DIR *folder = opendir(path);
    int count = 0;
    while (readdir(folder)) count++;
    closedir(folder);
    return count - 2;
}

SCENARIO(descriptors) {
    int ends[2];
    ok(pipe(ends));
    context = new_context();
    churn(context, FLOOD);
    printf("%d open, next %d\n", entries("/proc/self/fd"), open("/dev/null", O_RDONLY));
    close(ends[1]);
    struct pollfd reader = {ends[0], POLLIN, 0};
    need(poll(&reader, 1, 60000) == 1 && reader.revents == POLLHUP);
    closefrom(3);
    churn(context, FLOOD);
    leak(NULL);
    ok(clReleaseContext(context));
}

SCENARIO(blocked_signals) {
    const int numbers[] = {SIGCHLD, SIGTERM, SIGURG, SIGPROF, SIGPIPE, SIGINT, SIGHUP, SIGQUIT, SIGUSR1, SIGRTMIN};
    context = new_context();
    churn(context, FLOOD);
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        sigset_t one;
        sigemptyset(&one);
        sigaddset(&one, numbers[i]);
        sigprocmask(SIG_BLOCK, &one, NULL);
        if (numbers[i] != SIGCHLD) kill(getpid(), numbers[i]);
        else if (!fork()) _exit(0);
        else wait(NULL);
        churn(context, FLOOD / 10); /* time for another thread to take it */
        struct signalfd_siginfo taken;
        need(read(signalfd(-1, &one, SFD_NONBLOCK), &taken, sizeof taken) == sizeof taken);
        printf("%u\n", taken.ssi_signo);
    }
    ok(clReleaseContext(context));
}

static jmp_buf way_out;

static void jump_from_error(const char *text, const void *detail, size_t size, void *data) {
    (void)text, (void)detail, (void)size, (void)data;
    longjmp(way_out, 1);
}

static void jump_from_destructor(cl_mem gone, void *data) {
    (void)gone, (void)data;
    longjmp(way_out, 1);
}

__attribute__((noinline)) static void retry(cl_int *error) { need(clCreateBuffer(context, CL_MEM_READ_WRITE, 8, NULL, error)); }

/* The retry looks just like the abandoned call passing through a second wrapper. */
SCENARIO(long_jumps) {
    static cl_int error;
    cl_device_id id = device();
    context = clCreateContext(NULL, 1, &id, jump_from_error, NULL, NULL);
    cl_mem buffer = new_buffer(context, 1);
    ok(clSetMemObjectDestructorCallback(buffer, jump_from_destructor, NULL));
    if (!setjmp(way_out)) clReleaseMemObject(buffer);
    churn(context, 2);
    if (!setjmp(way_out)) clCreateBuffer(context, CL_MEM_READ_WRITE, 0, NULL, &error);
    retry(&error);
    ok(clReleaseContext(context));
}

static void *whole_life(void *unused) {
    context = new_context();
    churn(context, FLOOD);
    leak(NULL);
    ok(clReleaseContext(context));
    exit(0);
    return unused;
}

/* The first call, the start of the follower and the report all happen on the smallest stack there is. */
SCENARIO(smallest_stack) {
    pthread_attr_t small;
    pthread_t thread;
    pthread_attr_init(&small);
    ok(pthread_attr_setstacksize(&small, PTHREAD_STACK_MIN));
    ok(pthread_create(&thread, &small, whole_life, NULL));
    pthread_join(thread, NULL);
}

static ucontext_t scheduler, fibers[2];

static void fiber(int self) {
    for (int i = 0; i < 3; i++) {
        leak(NULL);
        swapcontext(&fibers[self], &scheduler);
    }
}

SCENARIO(in_fibers) {
    enum { STACK = 32 << 10 };
    context = new_context();
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < 2; i++) {
            getcontext(&fibers[i]);
            fibers[i].uc_stack = (stack_t){.ss_sp = malloc(STACK), .ss_size = STACK};
            makecontext(&fibers[i], (void (*)(void))fiber, 1, i);
        }
        for (int i = 0; i < 6; i++) swapcontext(&scheduler, &fibers[i % 2]);
        for (int i = 0; i < 2; i++) free(fibers[i].uc_stack.ss_sp);
    }
    ok(clReleaseContext(context));
}

static void stop_here(cl_mem gone, void *data) {
    (void)gone, (void)data;
    pthread_testcancel();
}

static void clean_up(void *buffer) { ok(clReleaseMemObject(buffer)); }

/* No OpenCL call is a cancellation point, so the pending request must wait for the callback. */
static void *cancelled(void *unused) {
    pthread_cancel(pthread_self());
    context = new_context();
    churn(context, FLOOD);
    leak(NULL);
    pthread_cleanup_push(clean_up, new_buffer(context, 1));
    cl_mem buffer = new_buffer(context, 2);
    ok(clSetMemObjectDestructorCallback(buffer, stop_here, NULL));
    clReleaseMemObject(buffer);
    pthread_cleanup_pop(0);
    return unused;
}

SCENARIO(cancellation) {
    pthread_t thread;
    void *result;
    ok(pthread_create(&thread, NULL, cancelled, NULL));
    ok(pthread_join(thread, &result));
    need(result == PTHREAD_CANCELED);
    ok(clReleaseContext(context));
}

static void *busy(void *started) {
    pthread_barrier_wait(started);
    for (;;) churn(context, 1);
    return NULL;
}

SCENARIO(exit_while_busy) {
    static pthread_barrier_t started;
    pthread_t thread;
    context = new_context();
    pthread_barrier_init(&started, NULL, 4);
    for (int i = 0; i < 3; i++) ok(pthread_create(&thread, NULL, busy, &started));
    pthread_barrier_wait(&started);
    churn(context, 1000);
    leak(NULL);
    puts("leaving");
    exit(7);
}

static int *volatile ticks;
static void drop_ticks(void) { ticks = NULL; }

static void *tick(void *unused) {
    /* The folder has two links and one for each thread. More threads mean that the exit is being held up for a report. */
    struct stat tasks;
    while (ticks || stat("/proc/self/task", &tasks) != 0 || tasks.st_nlink <= 4) usleep(100);
    ++*ticks;
    return unused;
}

SCENARIO(thread_outlives_its_state) {
    static int count;
    pthread_t thread;
    ticks = &count;
    context = new_context();
    churn(context, 50000); /* gives the report something to read */
    leak(NULL);
    ok(clReleaseContext(context));
    atexit(drop_ticks);
    ok(pthread_create(&thread, NULL, tick, NULL));
}

static void release_and_exit(int number) {
    (void)number;
    ok(clReleaseContext(context));
    exit(0);
}

/* Nearly all of the loop's time is spent recording, so that is where the signal lands. */
SCENARIO(exit_from_a_signal_handler) {
    cl_device_id root = device();
    context = new_context();
    signal(SIGALRM, release_and_exit);
    ualarm(2000, 0);
    for (;;) ok(clRetainDevice(root));
}

SCENARIO(spawning) {
    char *command[] = {"echo", "a child", NULL};
    pid_t child;
    int status;
    context = new_context();
    for (int i = 0; i < 2; i++) {
        if (!vfork()) _exit(execvp(command[0], command));
        need(wait(&status) > 0 && status == 0);
        if (!vfork()) _exit(execv("/no/such/program", command) < 0);
        need(wait(&status) > 0 && WEXITSTATUS(status) == 1);
        ok(posix_spawnp(&child, command[0], NULL, NULL, command, environ));
        need(wait(&status) == child && status == 0);
        churn(context, FLOOD);
    }
    leak(NULL);
    ok(clReleaseContext(context));
}

static void *churn_a_while(void *unused) {
    churn(context, FLOOD / 2);
    return leak(unused);
}

SCENARIO(two_threads) {
    pthread_t threads[2];
    context = new_context();
    for (int i = 0; i < 2; i++) ok(pthread_create(&threads[i], NULL, churn_a_while, NULL));
    for (int i = 0; i < 2; i++) ok(pthread_join(threads[i], NULL));
    ok(clReleaseContext(context));
}

/* The plugin is found only through this program's RUNPATH. */
SCENARIO(run_path) {
    void *plugin = dlopen(arguments[0], RTLD_NOW);
    need(plugin);
    ((void (*)(void))dlsym(plugin, "enter"))();
}

SCENARIO(no_opencl) {
    need(dlsym(RTLD_DEFAULT, "clCreateBuffer"));
    printf("%d threads, %d descriptors, %d files\n", entries("/proc/self/task"), entries("/proc/self/fd"), entries(getenv("TMPDIR")));
}
