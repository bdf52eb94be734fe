/* Does what its arguments say, in order, and then prints "done" through stdio's buffer. */
#include "case.h"

#include <fcntl.h>

static cl_context context;
static char **rest;

static cl_context the_context(void) { return context ? context : (context = new_context()); }

static void pause_for_test(void) {
    char line[32];
    int length = snprintf(line, sizeof line, "%d\n", getpid());
    need(write(1, line, (size_t)length) == length);
    need(read(0, line, 1) == 1);
}

static void retain_and_release(long pairs) {
    for (long i = 0; i < pairs; i++) {
        ok(clRetainContext(the_context()));
        ok(clReleaseContext(context));
    }
}

/* Returns in the child. The parent waits for it, and then has nothing more to do. */
static void fork_and_wait(void) {
    pid_t child = fork();
    int status;
    if (child == 0) {
        context = NULL;
        return;
    }
    need(waitpid(child, &status, 0) == child && status == 0);
    while (*rest) rest++;
}

static void fork_brief_children(long count) {
    for (long i = 0; i < count; i++) {
        pid_t child = fork();
        if (child == 0) {
            churn(the_context(), 1);
            _exit(0);
        }
        need(waitpid(child, NULL, 0) == child);
    }
}

static void *run(void *unused) {
    while (*rest) {
        char *step = *rest++, *value = strchr(step, '=');
        long count = value ? atol(value + 1) : 0;
        pthread_t thread;
        if (value) *value = '\0';
        if (!strcmp(step, "churn")) churn(the_context(), (int)count);
        else if (!strcmp(step, "retains")) retain_and_release(count);
        else if (!strcmp(step, "leak")) while (count--) new_buffer(the_context(), 100);
        else if (!strcmp(step, "pause")) pause_for_test();
        else if (!strcmp(step, "kill")) raise(SIGKILL);
        else if (!strcmp(step, "fork")) fork_and_wait();
        else if (!strcmp(step, "children")) fork_brief_children(count);
        else if (!strcmp(step, "close-descriptors")) for (int fd = 3; fd < 1024; fd++) close(fd);
        else if (!strcmp(step, "use-descriptors")) while (open("/dev/null", O_RDONLY) >= 0) continue;
        else {
            need(!strcmp(step, "pthread-exit") && pthread_create(&thread, NULL, run, NULL) == 0);
            pthread_exit(NULL);
        }
    }
    if (context) ok(clReleaseContext(context));
    puts("done");
    return unused;
}

int main(int argc, char **argv) {
    (void)argc;
    rest = argv + 1;
    run(NULL);
}
