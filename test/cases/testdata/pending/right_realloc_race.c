/* Before a realloc that moved its block has returned, another thread has the old address, makes an object there, and
 * reallocates it in place. The library's realloc lies behind cltrace's, and holds the first thread back meanwhile. */
// status: 0
// library: linked
// flags: -pthread
#include <pthread.h>
#include <stdlib.h>

enum { HUGE_BYTES = 1 << 26 };
extern void *(*meanwhile)(void *);

#ifdef LIBRARY
void *(*meanwhile)(void *);
void *__libc_realloc(void *block, size_t bytes);

void *realloc(void *block, size_t bytes) {
    if (bytes != HUGE_BYTES) return __libc_realloc(block, bytes);
    void *moved = malloc(bytes); /* the old block passes to the other thread, as if by free and malloc */
    pthread_t thread;
    if (pthread_create(&thread, NULL, meanwhile, block) != 0 || pthread_join(thread, NULL) != 0) abort();
    return moved;
}
#else
#include "pending.h"

static char *volatile second_block;
static cl_mem second;

static void *take_over(void *block) {
    second = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, BYTES, block, NULL);
    second_block = realloc(block, BYTES);
    return NULL;
}

int main(void) {
    set_up();
    meanwhile = take_over;
    char *block = calloc(1, BYTES);
    ok(clReleaseMemObject(clCreateBuffer(context, CL_MEM_USE_HOST_PTR, BYTES, block, NULL)));
    need(block = realloc(block, HUGE_BYTES));
    ok(clEnqueueCopyBuffer(queue, second, buffer, 0, 0, BYTES, 0, NULL, NULL));
    ok(clReleaseMemObject(second));
    tear_down();
    free(second_block);
    free(block);
}
#endif
