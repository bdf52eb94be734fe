/* Gives memory back beside pending writes, in the scenario that its argument names. It is C++ too. */
#include "case.h"

#include <sys/mman.h>
#include <sys/time.h>

enum { BYTES = 4096, THREADS = 4 };

#define APART static __attribute__((noinline))

static cl_mem buffer;

/* Any address serves the driver for a queue. */
static char queues[THREADS + 2];
#define QUEUE(number) ((cl_command_queue)&queues[number])

APART char *written(int queue, void *block) {
    ok(clEnqueueWriteBuffer(QUEUE(queue), buffer, CL_FALSE, 0, 16, (char *)block + 64, 0, NULL, NULL));
    return (char *)block;
}

static void *pages(void) { return mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); }

APART void upload_local(void) {
    char local[128] = {0};
    written(0, local);
}

APART void faults(void) {
    free(written(0, calloc(1, BYTES)));
    free(realloc(written(0, calloc(1, BYTES)), 2 * BYTES));
    ok(munmap(written(0, pages()), BYTES));
#ifdef __cplusplus
    struct alignas(256) Aligned {
        char bytes[256];
    };
    delete[] written(0, new char[BYTES]());
    delete (Aligned *)written(0, new Aligned());
#endif
    upload_local();
    ok(clFinish(QUEUE(0)));
}

static void on_alarm(int number) {
    static int is_busy; /* or one handler's wait would come between another's wait and its free */
    if (__atomic_exchange_n(&is_busy, number, __ATOMIC_ACQUIRE)) return;
    char *block = written(THREADS, pages());
    ok(clFinish(QUEUE(THREADS)));
    ok(munmap(block, BYTES));
    __atomic_store_n(&is_busy, 0, __ATOMIC_RELEASE);
}

static long rounds;

static void *work(void *number) {
    int queue = (int)(long)number;
    for (long round = 0; round < rounds; round++) {
        char *blocks[400]; /* all threads' together are more than the library watches */
        long count = 1 + round * 97 % 400;
        for (long i = 0; i < count; i++) {
            blocks[i] = written(queue, calloc(1, 128 + i));
            void *volatile other = malloc(128 + i);
            free(other);
        }
        ok(clFinish(QUEUE(queue)));
        while (count--) free(blocks[count]);
    }
    return NULL;
}

static void storm(int with_forks) {
    char *kept = written(THREADS + 1, calloc(1, BYTES));
    signal(SIGALRM, on_alarm);
    struct itimerval often = {{0, 500}, {0, 500}}, never = {{0, 0}, {0, 0}};
    if (with_forks) ok(setitimer(ITIMER_REAL, &often, NULL));
    pthread_t threads[THREADS];
    for (long i = 0; i < THREADS; i++) ok(pthread_create(&threads[i], NULL, work, (void *)i));
    for (int i = 0, status; with_forks && i < 20; i++) {
        pid_t child = fork();
        if (!child) {
            free(kept);
            _exit(0);
        }
        need(waitpid(child, &status, 0) == child && status == 0);
    }
    for (int i = 0; i < THREADS; i++) ok(pthread_join(threads[i], NULL));
    ok(setitimer(ITIMER_REAL, &never, NULL));
    ok(clFinish(QUEUE(THREADS + 1)));
    free(kept);
}

static void *lose(void *unused) {
    written(0, calloc(1, 333));
    return unused;
}

int main(int argc, char **argv) {
    need(argc == 2);
    buffer = new_buffer(NULL, BYTES);
    int is_storm = !strcmp(argv[1], "storm");
    if (is_storm || !strcmp(argv[1], "threads")) {
        rounds = is_storm ? 200 : 3;
        storm(is_storm);
    } else if (!strcmp(argv[1], "twice")) {
        written(0, calloc(1, BYTES));
        void *volatile block = malloc(8);
        for (volatile int i = 0; i < 2; i++) free(block);
    } else if (!strcmp(argv[1], "lost")) {
        pthread_t thread; /* which takes its stale copies of the pointer with it */
        ok(pthread_create(&thread, NULL, lose, NULL));
        ok(pthread_join(thread, NULL));
    } else {
        faults();
    }
    ok(clReleaseMemObject(buffer));
    return 0;
}
