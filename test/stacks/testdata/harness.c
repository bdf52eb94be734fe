#include "harness.h"

#include <errno.h>
#include <execinfo.h>

_Thread_local struct sample seen;

void failed(const char *file, int line, const char *condition) {
    fprintf(stderr, "%s:%d: expected %s\nthe walk ended with %d:\n", file, line, condition, seen.walk.end);
    backtrace_symbols_fd((void **)seen.walk.pc, seen.walk.depth, 2);
    fputs("glibc found:\n", stderr);
    backtrace_symbols_fd(seen.reference, seen.reference_depth, 2);
    _Exit(1);
}

static void take_walk(struct caller caller) {
    seen.caller = caller;
    errno = EDOM;
    unwind(&seen.caller, &seen.bounds, &seen.walk);
    EXPECT(errno == EDOM);
}

OPAQUE void walk_only(const struct link *link) {
    (void)link;
    take_walk(THIS_CALLER());
    STAY();
}

OPAQUE void walk_both(const struct link *link) {
    (void)link;
    take_walk(THIS_CALLER());
    EXPECT(checks_hold(&seen.walk));
    seen.reference_depth = backtrace(seen.reference, COUNT(seen.reference));
}

OPAQUE void run(const struct link *chain) {
    chain->call(chain);
    STAY();
}

/* glibc starts with walk_both, and under a sanitizer with its interceptor too. */
void expect_same_as_glibc(void) {
    size_t first = 0;
    while (first < seen.reference_depth && (uintptr_t)seen.reference[first] != seen.caller.pc) first++;
    size_t depth = seen.reference_depth - first;
    EXPECT(seen.walk.depth == depth || (seen.walk.end == WALK_TOO_DEEP && seen.reference_depth == COUNT(seen.reference)));
    for (size_t i = 0; i < depth && i < seen.walk.depth; i++) {
        uintptr_t distance = (uintptr_t)seen.reference[first + i] - seen.walk.pc[i];
        EXPECT(distance <= 1); /* 0 in a frame that a signal interrupted */
    }
}

__attribute__((no_sanitize_address)) bool checks_hold(const struct walk *walk) {
    bool hold = true;
    for (uint32_t i = walk->check_count; i-- > 0;) hold &= *walk->checks[i].at == walk->checks[i].value;
    return hold;
}

unsigned random_below(unsigned limit) {
    static _Thread_local unsigned seed = 1;
    return rand_r(&seed) % limit;
}

void run_random_chain(unsigned length, link_function *last) {
    link_function *const *builds[] = {unoptimized, optimized, framed, hardened};
    struct link chain[length + 1];
    for (unsigned i = 0; i < length; i++)
        chain[i] = (struct link){builds[random_below(COUNT(builds))][random_below(SHAPE_COUNT)], 1 + random_below(500)};
    chain[length] = (struct link){last, 0};
    run(chain);
}
