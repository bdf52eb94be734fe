/* One link of each shape of frame. LINKS names the table. */
#include <alloca.h>

#include "harness.h"

#define KEEP(value) __asm__ volatile("" : : "r"(value) : "memory")

static OPAQUE void small(const struct link *link) {
    CALL_NEXT(link);
    STAY();
}

static OPAQUE void large(const struct link *link) {
    char space[9000];
    CALL_NEXT(link);
    KEEP(space);
}

/* Fills the callee-saved registers, the frame pointer among them, with data that differs from call to call. */
static OPAQUE void busy(const struct link *link) {
    const volatile size_t *size = &link->size;
    size_t a = *size, b = *size, c = *size, d = *size, e = *size, f = *size, g = *size;
    CALL_NEXT(link);
    __asm__ volatile("" : : "r"(a), "r"(b), "r"(c), "r"(d), "r"(e), "r"(f), "r"(g));
}

/* The unlikely call comes after the epilogue, or in a cold part with a table of its own. */
static OPAQUE void branchy(const struct link *link) {
    if (__builtin_expect(link->size % 2, 0)) {
        CALL_NEXT(link);
        KEEP(link);
    } else {
        CALL_NEXT(link);
        KEEP(link + 1);
    }
}

static OPAQUE _Noreturn void jump_back(const struct link *link, void **jump) {
    CALL_NEXT(link);
    __builtin_longjmp(jump, 1);
}

static OPAQUE void end_with_call(const struct link *link, void **jump) { jump_back(link, jump); }

static OPAQUE void no_return(const struct link *link) {
    void *jump[5];
    if (!__builtin_setjmp(jump)) end_with_call(link, jump);
}

static OPAQUE void with_alloca(const struct link *link) {
    char *space = alloca(link->size);
    CALL_NEXT(link);
    KEEP(space);
}

static OPAQUE void with_array(const struct link *link) {
    char space[link->size];
    CALL_NEXT(link);
    KEEP(&space[0]);
}

static OPAQUE void aligned(const struct link *link) {
    _Alignas(128) char space[128];
    CALL_NEXT(link);
    KEEP(space);
}

/* On x86-64 gcc describes this frame with DWARF expressions. */
static OPAQUE void aligned_alloca(const struct link *link) {
    _Alignas(64) char space[64];
    char *more = alloca(link->size);
    CALL_NEXT(link);
    KEEP(space);
    KEEP(more);
}

link_function *const LINKS[SHAPE_COUNT] = {small,       large,      busy,    branchy,       no_return,
                                           with_alloca, with_array, aligned, aligned_alloca};
