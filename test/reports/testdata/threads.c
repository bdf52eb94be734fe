/* Threads that leak: one object each and end, two each and end, one each and live on, and one thread alone. */
#include "case.h"

enum { THREADS = 4 };

static cl_context context;
static pthread_barrier_t all_made;

static void *once(void *unused) {
    clCreateBuffer(context, CL_MEM_READ_WRITE, 8, NULL, NULL); /* once */
    return unused;
}

static void *twice(void *unused) {
    for (int i = 0; i < 2; i++) clCreateBuffer(context, CL_MEM_READ_WRITE, 64, NULL, NULL);
    return unused;
}

static void *living(void *unused) {
    clCreateBuffer(context, CL_MEM_READ_WRITE, 64, NULL, NULL);
    pthread_barrier_wait(&all_made);
    for (;;) pause();
    return unused;
}

static void *alone(void *unused) {
    clCreateBuffer(context, CL_MEM_READ_WRITE, 64, NULL, NULL);
    return unused;
}

static pthread_t start(void *(*work)(void *)) {
    pthread_t thread;
    ok(pthread_create(&thread, NULL, work, NULL));
    return thread;
}

int main(void) {
    context = new_context();
    pthread_barrier_init(&all_made, NULL, THREADS + 1);
    pthread_join(start(alone), NULL);
    for (int i = 0; i < THREADS; i++) {
        pthread_join(start(once), NULL);
        pthread_join(start(twice), NULL);
        start(living);
    }
    pthread_barrier_wait(&all_made);
    ok(clReleaseContext(context));
}
