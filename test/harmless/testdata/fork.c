/* Forks each time that another thread's OpenCL call holds the dynamic linker's lock. Each child loads the library that
 * the argument names, for which it needs that lock. */
#include "case.h"

#include <link.h>
#include <semaphore.h>

typedef int visitor(struct dl_phdr_info *, size_t, void *);

static _Thread_local int is_worker;
static sem_t wake;
static int finished;

struct visit {
    visitor *visit;
    void *data;
    int seen;
};

static int linger(struct dl_phdr_info *info, size_t size, void *data) {
    struct visit *real = data;
    if (is_worker && !real->seen++) {
        sem_post(&wake);
        usleep(20000);
    }
    return real->visit(info, size, real->data);
}

int dl_iterate_phdr(visitor *visit, void *data) {
    static __typeof__(dl_iterate_phdr) *next;
    if (!next) next = dlsym(RTLD_NEXT, "dl_iterate_phdr");
    return next(linger, &(struct visit){visit, data, 0});
}

static void *work(void *unused) {
    is_worker = 1;
    churn(NULL, 1);
    __atomic_store_n(&finished, 1, __ATOMIC_SEQ_CST);
    sem_post(&wake);
    return unused;
}

int main(int argc, char **argv) {
    need(argc == 2);
    pthread_t worker;
    need(sem_init(&wake, 0, 0) == 0 && pthread_create(&worker, NULL, work, NULL) == 0);
    int forks = 0, status;
    for (; sem_wait(&wake) == 0 && !__atomic_load_n(&finished, __ATOMIC_SEQ_CST); forks++) {
        if (!fork()) {
            alarm(20);
            _exit(!dlopen(argv[1], RTLD_NOW));
        }
        need(wait(&status) > 0 && status == 0);
    }
    need(forks > 0);
    return pthread_join(worker, NULL);
}
