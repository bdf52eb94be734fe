/* Fibers begin a call on the main thread, which has recorded alone for long. They yield inside it, and end it on a
 * second thread while the first goes on recording. It needs PoCL's basic device, which runs a native kernel inside its
 * enqueue. Nothing leaks.
 *
 *   moving_fibers forked  in a child, a new thread begins the calls, and the one that forked ends them */
#include "case.h"
#include "views.h"

#include <sys/mman.h>
#include <ucontext.h>

enum { FIBERS = 500, FIBER_BYTES = 128 << 10 };

static struct fiber {
    ucontext_t state;
    cl_command_queue queue;
    cl_event event;
} fibers[FIBERS], *starting;

static ucontext_t first_thread, second_thread;
static int have_ended;

static void yield(void *unused) {
    (void)unused;
    swapcontext(&starting->state, &first_thread);
}

static void enqueue(void) {
    struct fiber *self = starting;
    ok(clEnqueueNativeKernel(self->queue, yield, &self, sizeof self, 0, NULL, NULL, 0, NULL, &self->event));
    setcontext(&second_thread);
}

static void start(struct fiber *fiber) {
    getcontext(&fiber->state);
    fiber->state.uc_stack = (stack_t){.ss_sp = malloc(FIBER_BYTES), .ss_size = FIBER_BYTES};
    makecontext(&fiber->state, enqueue, 0);
    starting = fiber;
    swapcontext(&first_thread, &fiber->state);
}

static void *end_all(void *unused) {
    usleep(2000); /* so that the first thread is at full speed */
    for (int i = 0; i < FIBERS; i++) swapcontext(&second_thread, &fibers[i].state);
    __atomic_store_n(&have_ended, 1, __ATOMIC_RELEASE);
    return unused;
}

static void *start_all(void *context) {
    for (int i = 0; i < FIBERS; i++) {
        fibers[i].queue = new_queue(context);
        start(&fibers[i]);
    }
    return NULL;
}

static void release_all(void) {
    for (int i = 0; i < FIBERS; i++) {
        ok(clReleaseEvent(fibers[i].event));
        ok(clReleaseCommandQueue(fibers[i].queue));
    }
}

static void move_while_recording(cl_context context) {
    start_all(context);
    int views = journal_mappings();
    pthread_t second;
    need(pthread_create(&second, NULL, end_all, NULL) == 0);
    while (!__atomic_load_n(&have_ended, __ATOMIC_ACQUIRE)) {
        ok(clRetainContext(context));
        ok(clReleaseContext(context));
    }
    need(pthread_join(second, NULL) == 0);
    need(journal_mappings() < views); /* the second thread has closed the first one's, whether or not they met */
    release_all();
}

/* The child's pages take the addresses of its parent's views, which it does not inherit. */
static void move_in_child(cl_context context) {
    enum { PAGES = 64, PAGE_BYTES = 4096 };
    static const char zeros[PAGE_BYTES];
    int status;
    if (fork() == 0) {
        void *pages[PAGES];
        for (int i = 0; i < PAGES; i++)
            pages[i] = mmap(NULL, PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        pthread_t first;
        need(pthread_create(&first, NULL, start_all, context) == 0 && pthread_join(first, NULL) == 0);
        end_all(NULL);
        release_all();
        for (int i = 0; i < PAGES; i++) need(memcmp(pages[i], zeros, PAGE_BYTES) == 0);
        exit(0);
    }
    need(wait(&status) > 0 && status == 0);
}

int main(int argc, char **argv) {
    cl_context context = new_context();
    churn(context, 100000);
    if (argc > 1 && strcmp(argv[1], "forked") == 0) move_in_child(context);
    else move_while_recording(context);
    ok(clReleaseContext(context));
}
