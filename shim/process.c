#include "process.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

struct process process;

static void forget_parent(void) { memset(&process, 0, offsetof(struct process, trace_folder) + 1); }

/* The handler is for kernels and emulators that ignore the advice. */
static void guard(void) {
    madvise(&process, sizeof process, MADV_WIPEONFORK);
    pthread_atfork(NULL, NULL, forget_parent);
}

void process_guard(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, guard);
}

enum { FREE, TAKEN, CONTENDED };

static uint64_t swap_signal_mask(uint64_t mask) {
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &mask, &mask, sizeof mask);
    return mask;
}

void lock(struct lock *which) {
    /* Signals 32 and 33 are glibc's own: setuid in another thread waits for this one to take them. */
    uint64_t mask = swap_signal_mask(~(UINT64_C(3) << 31));
    int expected = FREE;
    if (!__atomic_compare_exchange_n(&which->state, &expected, TAKEN, false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
        while (__atomic_exchange_n(&which->state, CONTENDED, __ATOMIC_ACQUIRE) != FREE) futex_wait(&which->state, CONTENDED, 100);
    which->holders_mask = mask;
}

void unlock(struct lock *which) {
    uint64_t mask = which->holders_mask;
    if (__atomic_exchange_n(&which->state, FREE, __ATOMIC_RELEASE) == CONTENDED) futex_wake(&which->state);
    swap_signal_mask(mask);
}

void *allocate(size_t bytes) {
    void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

/* The coarse clock ticks every few milliseconds, and costs a quarter of the exact one. */
uint64_t now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint32_t)now.tv_nsec / 1000000;
}

void nap(unsigned microseconds) {
    struct timespec span = {microseconds / 1000000, microseconds % 1000000 * 1000};
    syscall(SYS_nanosleep, &span, NULL);
}

void futex_wait(int *address, int while_value, unsigned milliseconds) {
    int saved = errno;
    struct timespec span = {milliseconds / 1000, milliseconds % 1000 * 1000000};
    syscall(SYS_futex, address, FUTEX_WAIT, while_value, &span);
    errno = saved;
}

void futex_wake(void *address) {
    int saved = errno;
    syscall(SYS_futex, address, FUTEX_WAKE, INT_MAX);
    errno = saved;
}

int file_open(const char *path, int flags) { return (int)syscall(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC, 0600); }

void file_close(int fd) {
    int saved = errno;
    syscall(SYS_close, fd);
    errno = saved;
}

long file_read(int fd, void *into, size_t room) { return syscall(SYS_read, fd, into, room); }

bool file_write(int fd, const void *data, size_t size) {
    for (const char *rest = data; size;) {
        long written = syscall(SYS_write, fd, rest, size);
        if (written < 0 && errno == EINTR) continue;
        if (written <= 0) return false;
        rest += written;
        size -= (size_t)written;
    }
    return true;
}

long file_slurp(const char *path, void *into, size_t room) {
    int fd = file_open(path, O_RDONLY);
    if (fd < 0) return 0;
    long size = file_read(fd, into, room);
    file_close(fd);
    return size < 0 ? 0 : size;
}

uint64_t file_size_limit(void) {
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 ? limit.rlim_cur : RLIM_INFINITY;
}

bool make_path(char *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(out, PATH_MAX, format, arguments);
    va_end(arguments);
    if (length >= PATH_MAX) errno = ENAMETOOLONG;
    return length > 0 && length < PATH_MAX;
}
