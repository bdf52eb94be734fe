/* Threads make, retain and release buffers at random until the process is killed. After each call, a thread brings
 * its tally in a shared file up to date. Thread N makes buffers of N+1 bytes, from a line of its own. */
#include "case.h"

#include <fcntl.h>
#include <sys/mman.h>

enum { THREADS = 4, POOL = 8192 };

static struct {
    uint64_t pid;
    struct { uint64_t made, live, references; } threads[THREADS];
} volatile *tally;

static cl_context context;
static unsigned seed;

static cl_mem make(size_t thread) {
    switch (thread) {
    case 0: return new_buffer(context, 1);
    case 1: return clCreateBuffer(context, CL_MEM_READ_ONLY, 2, NULL, NULL);
    case 2: return clCreateBuffer(context, CL_MEM_WRITE_ONLY, 3, NULL, NULL);
    default: return clCreateBufferWithProperties(context, NULL, 0, 4, NULL, NULL);
    }
}

static void *work(void *number) {
    size_t thread = (size_t)number;
    struct entry { cl_mem buffer; int references; } *pool = calloc(POOL, sizeof *pool);
    for (unsigned state = seed * THREADS + (unsigned)thread; pool;) {
        struct entry *entry = &pool[rand_r(&state) % POOL];
        if (!entry->references) {
            need((entry->buffer = make(thread)));
            entry->references = 1;
            tally->threads[thread].made++;
            tally->threads[thread].live++;
            tally->threads[thread].references++;
        } else if (rand_r(&state) % 8 == 0) {
            ok(clRetainMemObject(entry->buffer));
            entry->references++;
            tally->threads[thread].references++;
        } else {
            ok(clReleaseMemObject(entry->buffer));
            tally->threads[thread].live -= --entry->references == 0;
            tally->threads[thread].references--;
        }
    }
    exit(99);
}

int main(int argc, char **argv) {
    need(argc == 3);
    tally = mmap(NULL, sizeof *tally, PROT_READ | PROT_WRITE, MAP_SHARED, open(argv[1], O_RDWR), 0);
    need(tally != MAP_FAILED);
    seed = (unsigned)atoi(argv[2]);
    context = new_context();
    tally->pid = (uint64_t)getpid();
    pthread_t id;
    for (size_t thread = 1; thread < THREADS; thread++) need(pthread_create(&id, NULL, work, (void *)thread) == 0);
    work(0);
}
