#include "system.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "checkers.h"
#include "loaded.h"
#include "settings.h"

/* From the kernel's headers, which musl does not come with. */
enum { FUTEX_WAIT, FUTEX_WAKE, FUTEX_REQUEUE = 3 };

struct allocation allocations[MAX_ALLOCATIONS];

/* Finds the entry that starts at one address and makes it start at another. Returns NULL if there is none. */
static struct allocation *relist(uintptr_t from, uintptr_t to) {
    for (struct allocation *entry = allocations; settings.scan && entry < allocations + MAX_ALLOCATIONS; entry++) {
        uintptr_t expected = from;
        if (__atomic_compare_exchange_n(&entry->start, &expected, to, false, __ATOMIC_ACQ_REL, __ATOMIC_RELAXED))
            return entry;
    }
    return NULL;
}

static void *map_pages(size_t bytes, int flags) {
    void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
    if (pages == MAP_FAILED) return NULL;
    checkers_shared(pages, bytes);
    struct allocation *entry = relist(0, (uintptr_t)pages);
    if (entry) entry->bytes = bytes;
    return pages;
}

void *allocate(size_t bytes) { return map_pages(bytes, 0); }

void *allocate_resident(size_t bytes) { return map_pages(bytes, MAP_POPULATE); }

bool make_blank(void *pages, size_t bytes) {
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE;
    if (mmap(pages, bytes, PROT_READ | PROT_WRITE, flags, -1, 0) == MAP_FAILED) return false;
    checkers_shared(pages, bytes);
    return true;
}

void deallocate(void *pages, size_t bytes) {
    relist((uintptr_t)pages, 0);
    munmap(pages, bytes);
}

int (*read_clock)(clockid_t clock, struct timespec *out) = clock_gettime;

void system_find_clock(void) {
    struct loaded libc;
    void *own = loaded_libc(&libc) ? loaded_function(&libc, "clock_gettime") : NULL;
    if (own) read_clock = own;
}

uint64_t date_ns(void) {
    struct timespec now;
    read_clock(CLOCK_REALTIME, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

long own_thread_id(void) { return syscall(SYS_gettid); }

unsigned own_user_id(void) { return (unsigned)syscall(SYS_geteuid); }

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

/* The kernel counts the waiters that it moves, here to where they already are. */
bool futex_has_waiter(void *address) {
    int saved = errno;
    long moved = syscall(SYS_futex, address, FUTEX_REQUEUE, 0, 1L, address);
    errno = saved;
    return moved > 0;
}

long futex_wake(void *address) {
    int saved = errno;
    long woken = syscall(SYS_futex, address, FUTEX_WAKE, INT_MAX);
    errno = saved;
    return woken;
}
