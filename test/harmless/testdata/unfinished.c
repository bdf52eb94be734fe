/* Leaves records unfinished, and leaks one buffer. A wait list that cannot be read faults while it is being recorded,
 * and the argument says what the handler does then. */
#include "case.h"

#include <cltrace.h>
#include <semaphore.h>
#include <setjmp.h>
#include <sys/mman.h>

/* More calls than the journal's ring holds, and more threads than it has slots. */
enum { MANY_PAIRS = 150000, MANY_THREADS = 1000, LIST_LENGTH = 40 };

static const char *scenario;
static cl_event *unreadable;
static sigjmp_buf back;
static sem_t stopped;

static int is(const char *name) { return strcmp(scenario, name) == 0; }

static void on_fault(int number) {
    (void)number;
    if (is("exit")) exit(0);
    if (is("jump")) siglongjmp(back, 1);
    if (is("thread_exit")) pthread_exit(NULL);
    if (is("late")) {
        churn(NULL, MANY_PAIRS);
        need(mprotect(unreadable, 4096, PROT_READ) == 0);
        return;
    }
    sem_post(&stopped);
    for (;;) pause();
}

static void *fault(void *unused) {
    clWaitForEvents(LIST_LENGTH, unreadable);
    abort();
    return unused;
}

static void clean_up(void) {
    cl_mem leaked = new_buffer(NULL, 1);
    need(is("late") || cltrace_count(leaked) == 1);
    churn(NULL, MANY_PAIRS);
}

static void kill_many_threads(void) {
    pthread_attr_t small;
    pthread_t thread;
    need(pthread_attr_init(&small) == 0 && pthread_attr_setstacksize(&small, 256 << 10) == 0);
    for (int i = 0; i < MANY_THREADS; i++) {
        need(pthread_create(&thread, &small, fault, NULL) == 0);
        need(sem_wait(&stopped) == 0);
    }
    new_buffer(NULL, 1);
    raise(SIGKILL);
}

int main(int argc, char **argv) {
    need(argc == 2 && sem_init(&stopped, 0, 0) == 0);
    scenario = argv[1];
    unreadable = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    signal(SIGSEGV, on_fault);
    atexit(clean_up);
    pthread_t thread;
    if (is("kill")) kill_many_threads();
    else if (is("late")) clWaitForEvents(LIST_LENGTH, unreadable);
    else if (is("thread_exit"))
        need(pthread_create(&thread, NULL, fault, NULL) == 0 && pthread_join(thread, NULL) == 0);
    else if (!sigsetjmp(back, 1)) fault(NULL);
    return 0;
}
