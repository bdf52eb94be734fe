/* A right program with an allocator of its own, which returns pages while it holds its lock. */
#include "case.h"

#include <sys/mman.h>

enum { HEADER = 16, BYTES = 4096 };

static pthread_mutex_t heap = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;

/* Where a real allocator would hang, this one says so. */
static void lock_heap(void) {
    if (pthread_mutex_lock(&heap)) _exit(70);
}

static size_t *header_of(void *block) { return (size_t *)((uintptr_t)block - HEADER); }

void *calloc(size_t count, size_t size) {
    lock_heap();
    size_t *header = mmap(NULL, HEADER + count * size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    *header = count * size;
    pthread_mutex_unlock(&heap);
    return (char *)header + HEADER;
}

void *malloc(size_t size) { return calloc(1, size); }

void free(void *block) {
    lock_heap();
    if (block) munmap(header_of(block), HEADER + *header_of(block));
    pthread_mutex_unlock(&heap);
}

void *realloc(void *block, size_t size) {
    void *moved = malloc(size);
    if (block) memcpy(moved, block, *header_of(block) < size ? *header_of(block) : size);
    free(block);
    return moved;
}

static void *give_back(void *block) {
    free(block);
    return NULL;
}

int main(void) {
    static char queues[2]; /* any address serves the driver for a queue */
    /* With this many keys in use, glibc allocates when the library first meets a thread. */
    for (int i = 0; i < 40; i++) ok(pthread_key_create(&(pthread_key_t){0}, NULL));
    cl_mem buffer = new_buffer(NULL, BYTES);
    char *source = malloc(BYTES);
    /* The library goes on watching a source that two queues have had. */
    for (int i = 0; i < 2; i++)
        ok(clEnqueueWriteBuffer((cl_command_queue)&queues[i], buffer, CL_FALSE, 0, BYTES, source, 0, NULL, NULL));
    for (int i = 0; i < 2; i++) ok(clFinish((cl_command_queue)&queues[i]));
    pthread_t thread;
    ok(pthread_create(&thread, NULL, give_back, source));
    ok(pthread_join(thread, NULL));
    ok(clReleaseMemObject(buffer));
    return 0;
}
