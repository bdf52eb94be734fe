/* The cache must name the stack that a walk finds, and must know a stack that it has been given. */
#include "harness.h"

#include <sys/mman.h>
#include <ucontext.h>

#include "../base/settings.h"
#include "cache.h"

enum { PAGE = 4096 };

struct settings settings; /* which `allocate` reads */

static struct stack_cache cache;
static unsigned hits, misses, layouts_tried, longest_run = 1;

static uint32_t number_of(const struct walk *walk) {
    struct key key = key_start(SORT_STACK, walk->end);
    for (uint32_t i = 0; i < walk->depth; i++) key = key_add(key, walk->pc[i]);
    return key.a >> 33;
}

static OPAQUE void look_up(const struct link *link) {
    (void)link;
    struct caller caller = THIS_CALLER();
    if (cache_recent(&cache, &caller)->layout) layouts_tried++;
    uint32_t found = cache_find(&cache, &caller);
    unwind(&caller, &cache.bounds, &seen.walk);
    if (found == CACHE_MISS) {
        misses++;
        cache_add(&cache, &caller, &seen.walk, number_of(&seen.walk));
        found = cache_find(&cache, &caller);
    } else {
        hits++;
    }
    EXPECT(found == number_of(&seen.walk));
}

/* Few enough chains that they come again, with frames of variable size, and data in the frame pointer. */
static void run_short_chain(void) {
    link_function *const few[] = {optimized[SMALL], optimized[LARGE], optimized[BUSY],          optimized[ALLOCA],
                                  framed[SMALL],    framed[ARRAY],    optimized[ALIGNED_ALLOCA]};
    struct link chain[4];
    unsigned length = 1 + random_below(COUNT(chain) - 1);
    for (unsigned i = 0; i <= length; i++)
        chain[i] = (struct link){i < length ? few[random_below(COUNT(few))] : look_up, 16 + 16 * random_below(2)};
    for (unsigned times = 1 + random_below(longest_run); times; times--) run(chain);
}

void cache_on_thread(void) {
    for (int i = 0; i < 50000; i++) run_short_chain();
    EXPECT(hits > 10 * misses);
}

/* A caller that keeps to one layout skips the tree. Its next stack, of any layout, must not be taken for the last. */
void cache_in_loops(void) {
    longest_run = 48;
    for (int i = 0; i < 10000; i++) run_short_chain();
    EXPECT(hits > 10 * misses && layouts_tried > hits / 4);
}

/* Each fiber has a new place and size, with nothing mapped above it, and runs one chain. */
void cache_on_fibers(void) {
    enum { ROUNDS = 10000, ROOM = 64 * PAGE };
    char *space = mmap(NULL, (size_t)ROUNDS * ROOM, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    EXPECT(space != MAP_FAILED);
    static size_t round;
    for (round = 0; round < ROUNDS; round++) {
        ucontext_t fiber, back;
        char *stack = space + round * ROOM;
        volatile size_t size = ROOM - PAGE - (round % 2 ? 0 : 256 * random_below(16));
        EXPECT(mprotect(stack, ROOM - PAGE, PROT_READ | PROT_WRITE) == 0 && getcontext(&fiber) == 0);
        fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = size};
        fiber.uc_link = &back;
        makecontext(&fiber, run_short_chain, 0);
        EXPECT(swapcontext(&back, &fiber) == 0 && munmap(stack, ROOM) == 0);
    }
    EXPECT(hits > 2 * misses);
}

void cache_overflows(void) {
    for (uint32_t used = 0; cache.used >= used;) {
        used = cache.used;
        run_random_chain(60, look_up);
    }
    hits = misses = 0;
    cache_on_thread();
}
