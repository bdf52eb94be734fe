#include "readable.h"

#include <errno.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The kernel copies the signal set before it rejects the request, so this reads the address and changes nothing. */
bool readable_now(uintptr_t address) {
    const long no_such_request = -1, set_size = 8;
    int saved_errno = errno;
    bool readable = syscall(SYS_rt_sigprocmask, no_such_request, address & -set_size, NULL, set_size) && errno == EINVAL;
    errno = saved_errno;
    return readable;
}

/* For the main thread, pthread_getattr_np would open /proc/self/maps. The kernel's random bytes lie above its frames. */
static struct stack_bounds find_bounds(void) {
    if (syscall(SYS_gettid) == getpid()) {
        uintptr_t top = readable_page_of(getauxval(AT_RANDOM)) + READABLE_PAGE;
        return (struct stack_bounds){.low = top, .high = top};
    }
    pthread_attr_t attributes;
    void *low = NULL;
    size_t size = 0;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &low, &size);
        pthread_attr_destroy(&attributes);
    }
    return (struct stack_bounds){.low = (uintptr_t)low, .high = (uintptr_t)low + size, .floor = (uintptr_t)low};
}

/* A page belongs to the main stack if no gap or guard lies between them. msync looks for gaps first, because to
 * probe the one below the stack would make the stack grow. */
static void extend_down(struct stack_bounds *bounds, uintptr_t page) {
    uintptr_t start = page & -(uintptr_t)getpagesize(), low = bounds->low;
    if (syscall(SYS_msync, start, low - start, (long)MS_ASYNC) == 0)
        while (low > page && readable_now(low - READABLE_PAGE)) low -= READABLE_PAGE;
    if (low == page) bounds->low = page;
    else bounds->floor = page + READABLE_PAGE;
}

static __attribute__((noinline)) void learn(uintptr_t sp, struct stack_bounds *bounds) {
    int saved_errno = errno;
    if (!bounds->high) *bounds = find_bounds();
    if (sp < bounds->low && sp >= bounds->floor) extend_down(bounds, readable_page_of(sp));
    errno = saved_errno;
}

uintptr_t readable_above(uintptr_t sp, struct stack_bounds *bounds) {
    if (!bounds->high || (sp < bounds->low && sp >= bounds->floor)) learn(sp, bounds);
    return sp >= bounds->low && sp < bounds->high ? bounds->high : readable_page_of(sp - 1) + READABLE_PAGE;
}
