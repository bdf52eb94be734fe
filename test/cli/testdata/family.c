/* family SCENARIO [PROGRAM ARGUMENT...]: ways in which a program starts others, and ends. */
#include "case.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <semaphore.h>
#include <spawn.h>

static const char *scenario;

static int is(const char *name) { return strcmp(scenario, name) == 0; }

static void use_opencl(int leaks) {
    cl_context context = new_context();
    while (leaks--) new_buffer(context, 100);
    ok(clReleaseContext(context));
}

/* Starts `PROGRAM leak` with nothing but the driver's variable, through the function that the scenario names. */
static void start_afresh(char *program) {
    char *vendors, *words[] = {program, "leak", NULL}, *line;
    need(asprintf(&vendors, "OCL_ICD_VENDORS=%s", getenv("OCL_ICD_VENDORS")) > 0);
    need(asprintf(&line, "%s leak", program) > 0);
    char *fresh[] = {vendors, NULL};
    pid_t child;
    if (is("posix_spawn")) need(posix_spawn(&child, program, NULL, NULL, words, fresh) == 0);
    else if (is("posix_spawnp")) need(posix_spawnp(&child, program, NULL, NULL, words, fresh) == 0);
    else if (is("vfork")) (void)(vfork() || execve(program, words, fresh));
    else if (fork() == 0) {
        environ = fresh;
        if (is("execv")) execv(program, words);
        if (is("execvp")) execvp(program, words);
        if (is("execvpe")) execvpe(program, words, fresh);
        if (is("execl")) execl(program, program, "leak", NULL);
        if (is("execlp")) execlp(program, program, "leak", NULL);
        if (is("execle")) execle(program, program, "leak", NULL, fresh);
        if (is("fexecve")) fexecve(open(program, O_RDONLY), words, fresh);
        if (is("execveat")) execveat(open(".", O_RDONLY), program, words, fresh, 0);
        if (is("system")) need(system(line) != -1);
        if (is("popen")) pclose(popen(line, "r"));
        _exit(0);
    }
    need(wait(NULL) > 0);
}

static pthread_barrier_t together;

static void *exit_too(void *unused) {
    pthread_barrier_wait(&together);
    exit(0);
    return unused;
}

static sem_t destroyed;
static int has_late_thread;

/* Acts a while after the last destructor. Untraced, the process has gone by then. */
static void *act_late(void *unused) {
    sigset_t all;
    sigfillset(&all);
    if (!is("late_alarm")) pthread_sigmask(SIG_BLOCK, &all, NULL);
    while (sem_wait(&destroyed) != 0) continue;
    usleep(300000);
    if (is("late_exit")) exit(1);
    if (is("late_err")) errx(1, "too late");
    if (is("late_kill")) kill(getpid(), SIGKILL);
    if (is("late_alarm")) kill(getpid(), SIGALRM);
    if (is("late_print")) need(write(1, "too late\n", 9) == 9);
    return unused;
}

static __attribute__((destructor)) void destroy(void) {
    if (has_late_thread) sem_post(&destroyed);
}

static void fill_standard_error(void) {
    need(fcntl(2, F_SETFL, O_NONBLOCK) == 0);
    while (write(2, "................", 16) > 0) continue;
    need(errno == EAGAIN);
}

int main(int count, char **words) {
    scenario = words[1];
    pthread_t thread;
    if (is("worker_leaks")) {
        if (fork() == 0) use_opencl(1), _exit(0);
        int status;
        need(wait(&status) > 0 && status == 0);
    } else if (is("forks_and_skips_handlers")) {
        use_opencl(1);
        if (fork() == 0) _exit(0);
        wait(NULL);
        _exit(0);
    } else if (is("leaks_and_becomes")) {
        use_opencl(1);
        execvp(words[2], words + 2);
    } else if (is("threads_exit")) {
        use_opencl(1);
        pthread_barrier_init(&together, NULL, 4);
        for (int i = 0; i < 3; i++) pthread_create(&thread, NULL, exit_too, NULL);
        pthread_barrier_wait(&together);
    } else if (strncmp(scenario, "late_", 5) == 0) {
        use_opencl(0);
        has_late_thread = pthread_create(&thread, NULL, act_late, NULL) == 0;
    } else if (is("logs")) {
        need(freopen(words[2], "w", stderr));
        use_opencl(1);
    } else if (is("reuses")) {
        use_opencl(1);
        need(close(2) == 0 && creat(words[2], 0600) == 2);
    } else if (is("fills")) {
        use_opencl(1);
        fill_standard_error();
    } else if (is("retitles")) {
        memset(words[1], 'x', strlen(words[1]));
        use_opencl(1);
    } else if (is("lists_platforms")) {
        clGetPlatformIDs(0, NULL, &(cl_uint){0});
    } else {
        need(count == 3);
        use_opencl(0);
        start_afresh(words[2]);
    }
}
