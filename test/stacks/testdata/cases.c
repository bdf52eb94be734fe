/* Runs the case that its argument names, or lists the cases. */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#include "harness.h"

enum { PAGE = 65536, SPARE_STACK = 16 * PAGE };

static void expect_whole(void) {
    EXPECT(seen.walk.end == WALK_WHOLE);
    expect_same_as_glibc();
}

static void expect_stop_after(uint32_t depth) { EXPECT(seen.walk.end == WALK_NO_RULE && seen.walk.depth == depth); }

static char *map(size_t size, int protection) {
    char *memory = mmap(NULL, size, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    EXPECT(memory != MAP_FAILED);
    return memory;
}

static void random_chains(unsigned count) {
    for (unsigned i = 0; i < count; i++) {
        run_random_chain(random_below(60), walk_both);
        expect_whole();
        EXPECT(seen.walk.repeatable && seen.walk.sp[0] == seen.caller.sp);
        for (uint32_t frame = 1; frame < seen.walk.depth; frame++) EXPECT(seen.walk.sp[frame] > seen.walk.sp[frame - 1]);
    }
}

static void chains(void) { random_chains(2000); }

static void constructor(void) { expect_whole(); }

static void depth_limit(void) {
    RUN({walk_both, 0});
    uint32_t room = UNWIND_MAX_FRAMES - seen.walk.depth;
    const enum shape shapes[] = {SMALL, ALLOCA, ALIGNED_ALLOCA};
    for (size_t shape = 0; shape < COUNT(shapes); shape++) {
        for (uint32_t length = room; length <= room + 1; length++) {
            struct link chain[UNWIND_MAX_FRAMES + 2];
            for (uint32_t i = 0; i <= length; i++) chain[i] = (struct link){i < length ? optimized[shapes[shape]] : walk_both, 8};
            run(chain);
            EXPECT(seen.walk.depth == UNWIND_MAX_FRAMES && seen.walk.end == (length == room ? WALK_WHOLE : WALK_TOO_DEEP));
            EXPECT(seen.walk.check_count <= UNWIND_MAX_CHECKS);
            EXPECT(seen.walk.repeatable || seen.walk.check_count == UNWIND_MAX_CHECKS);
            expect_same_as_glibc();
        }
    }
}

/* Earlier walks, which `reuse` tries against each new stack as a cache would. */
static struct {
    struct caller caller;
    struct walk walk;
} earlier[512];
static unsigned reused, told_apart;

static OPAQUE void reuse(const struct link *link) {
    (void)link;
    struct caller now = THIS_CALLER();
    unwind(&now, &seen.bounds, &seen.walk);
    for (size_t i = 0; i < COUNT(earlier); i++) {
        const struct walk *old = &earlier[i].walk;
        if (!old->repeatable || earlier[i].caller.pc != now.pc || earlier[i].caller.sp != now.sp) continue;
        bool same = old->depth == seen.walk.depth && memcmp(old->pc, seen.walk.pc, old->depth * sizeof *old->pc) == 0 &&
                    memcmp(old->sp, seen.walk.sp, old->depth * sizeof *old->sp) == 0;
        bool accepted = (!old->needs_fp || earlier[i].caller.fp == now.fp) && checks_hold(old);
        EXPECT(same || !accepted);
        reused += accepted;
        told_apart += !same;
    }
    static size_t next;
    earlier[next].caller = now;
    earlier[next].walk = seen.walk;
    next = (next + 1) % COUNT(earlier);
}

/* Frames of variable size leave an earlier stack's return addresses in place, which is what misleads a cache. */
static void checks(void) {
    link_function *const few[] = {optimized[SMALL], optimized[ALLOCA], framed[SMALL], framed[ARRAY], optimized[ALIGNED_ALLOCA]};
    for (int round = 0; round < 50000; round++) {
        struct link chain[5];
        unsigned length = 1 + random_below(COUNT(chain) - 1);
        for (unsigned i = 0; i <= length; i++)
            chain[i] = (struct link){i < length ? few[random_below(COUNT(few))] : reuse, 16 + 16 * random_below(6)};
        run(chain);
    }
    EXPECT(reused > 1000 && told_apart > 1000);
}

static void data_in_frame_pointer(void) {
    for (size_t data = 0; data < 100; data++) {
        RUN({optimized[BUSY], data}, {optimized[BUSY], data}, {reuse, 0});
        EXPECT(!seen.walk.needs_fp);
        STAY();
    }
    EXPECT(reused == 100 * 99 / 2);
}

static void *thread_chains(void *count) {
    random_chains((uintptr_t)count);
    return NULL;
}

static void in_threads(size_t count, void *(*body)(void *), void *argument, void (*meanwhile)(void)) {
    pthread_t threads[count];
    for (size_t i = 0; i < count; i++) EXPECT(pthread_create(&threads[i], NULL, body, argument) == 0);
    meanwhile();
    for (size_t i = 0; i < count; i++) EXPECT(pthread_join(threads[i], NULL) == 0);
}

static void forget_often(void) {
    for (int i = 0; i < 200; i++) {
        unwind_forget();
        random_chains(1);
    }
}

static void threads(void) { in_threads(8, thread_chains, (void *)300, forget_often); }

static void short_threads(void) {
    for (int i = 0; i < 250; i++) in_threads(4, thread_chains, (void *)1, unwind_forget);
}

static void *cold_walks(void *unused) {
    for (int i = 0; i < 2000; i++) {
        unwind_forget();
        run_random_chain(30, walk_only);
    }
    return unused;
}

static void fork_and_walk(void) {
    for (int i = 0; i < 20; i++) {
        pid_t child = fork();
        if (child == 0) {
            unwind_forget();
            run_random_chain(30, walk_only);
            _exit(seen.walk.end != WALK_WHOLE);
        }
        int status;
        EXPECT(waitpid(child, &status, 0) == child && status == 0);
    }
}

static void forks(void) { in_threads(2, cold_walks, NULL, fork_and_walk); }

static void *walk_while_cancelled(void *unused) {
    pthread_cancel(pthread_self());
    RUN({optimized[SMALL], 0}, {wild_frame, -(size_t)PAGE}, {walk_only, 0});
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
    return unused;
}

static void harmless(void) {
    pthread_t thread;
    void *result;
    EXPECT(pthread_create(&thread, NULL, walk_while_cancelled, NULL) == 0);
    EXPECT(pthread_join(thread, &result) == 0 && result != PTHREAD_CANCELED);

    EXPECT(!dlopen("/no/such/library", RTLD_NOW));
    unwind_forget();
    run_random_chain(30, walk_only);
    EXPECT(dlerror());
}

static void *walk_cold(void *sp) {
    unwind_forget();
    RUN({optimized[ALIGNED_ALLOCA], 8}, {walk_only, 0});
    EXPECT(seen.walk.end == WALK_WHOLE && seen.walk.repeatable);
    *(uintptr_t *)sp = seen.caller.sp;
    return NULL;
}

/* A thread's first walk, with nothing cached, on a stack that is painted to show how much was used.
 * Another thread goes first: once in a process, glibc binds its own call to realloc, which takes the dynamic
 * linker as much stack as any lazily bound call. */
static void stack_use(void) {
    in_threads(1, thread_chains, (void *)1, unwind_forget);
    char *stack = memset(map(SPARE_STACK, PROT_READ | PROT_WRITE), 'x', SPARE_STACK);
    pthread_attr_t attributes;
    pthread_t thread;
    uintptr_t sp;
    EXPECT(pthread_attr_init(&attributes) == 0 && pthread_attr_setstack(&attributes, stack, SPARE_STACK) == 0);
    EXPECT(pthread_create(&thread, &attributes, walk_cold, &sp) == 0 && pthread_join(thread, NULL) == 0);
    pthread_attr_destroy(&attributes);
    size_t used = sp - (uintptr_t)(stack + strspn(stack, "x"));
    printf("%zu bytes of stack\n", used);
    EXPECT(used < 2048);
}

static void main_stack_growth(void) {
    RUN({optimized[ALLOCA], 4 << 20}, {walk_both, 0});
    expect_whole();
    EXPECT(seen.walk.repeatable);
}

static void in_fiber(void) {
    RUN({optimized[LARGE], 0}, {framed[LARGE], 0}, {walk_both, 0});
    expect_same_as_glibc();
    EXPECT(seen.walk.depth >= 4 && seen.walk.repeatable);
}

static void *switch_to_fiber(void *unused) {
    ucontext_t fiber, back;
    char *stack = map(SPARE_STACK, PROT_READ | PROT_WRITE);
    EXPECT(getcontext(&fiber) == 0);
    fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = SPARE_STACK};
    fiber.uc_link = &back;
    makecontext(&fiber, in_fiber, 0);
    EXPECT(swapcontext(&back, &fiber) == 0);
    munmap(stack, SPARE_STACK);
    random_chains(20);
    return unused;
}

static void fibers(void) {
    switch_to_fiber(NULL);
    in_threads(2, switch_to_fiber, NULL, unwind_forget);
}

static OPAQUE void on_signal(int number) {
    (void)number;
    RUN({framed[ALLOCA], 100}, {walk_both, 0});
    STAY();
}

static void raise_signal(const struct link *link) {
    (void)link;
    raise(SIGUSR1);
}

static void signals(void) {
    EXPECT(sigaltstack(&(stack_t){.ss_sp = map(SPARE_STACK, PROT_READ | PROT_WRITE), .ss_size = SPARE_STACK}, NULL) == 0);
    for (int round = 0; round < 100; round++) {
        bool other_stack = round % 2;
        EXPECT(sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal, .sa_flags = other_stack ? SA_ONSTACK : 0}, NULL) == 0);
        run_random_chain(10, raise_signal);
#ifdef __x86_64__
        expect_whole();
        EXPECT(seen.walk.repeatable);
#else
        EXPECT(seen.walk.end == WALK_NO_RULE && seen.walk.depth >= 3 && seen.walk.depth <= 4);
#endif
    }
    EXPECT(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0);
}

static void unusable_tables(void) {
    link_function *const stops[] = {tableless[SMALL], tableless[ALLOCA], other_register, unbalanced_state};
    for (size_t i = 0; i < COUNT(stops); i++) {
        RUN({stops[i], 8}, {optimized[SMALL], 0}, {walk_only, 0});
        expect_stop_after(2);
        EXPECT(seen.walk.repeatable);
    }
}

static void remembered_state(void) {
    RUN({remembered, 0}, {walk_both, 0});
    expect_whole();
}

static void wild_frames(void) {
    RUN({walk_only, 0});
    uintptr_t top = seen.bounds.high, guard = (uintptr_t)map(PAGE, PROT_NONE);
    const uintptr_t addresses[] = {0, 1, 16, guard, seen.caller.sp + 1, top + (1ul << 32), 1ul << 62, -32ul, -16ul, -8ul};
    for (size_t i = 0; i < COUNT(addresses); i++) {
        RUN({wild_frame, addresses[i]}, {walk_only, 0});
        expect_stop_after(1);
    }
    for (uintptr_t address = seen.caller.sp - PAGE; address < top + PAGE; address += 8) RUN({wild_frame, address}, {walk_only, 0});
}

static void reload(void) {
    for (int round = 0; round < 6; round++) {
        void *plugin = dlopen(round % 2 ? "./small.so" : "./large.so", RTLD_NOW);
        EXPECT(plugin);
        RUN({(link_function *)dlsym(plugin, "plugin_link"), 0}, {walk_both, 0});
        expect_whole();
        dlclose(plugin);
        unwind_forget();
    }
}

enum { BATCH = 200 };

static void run_batch(size_t first, link_function *last) {
    struct link chain[BATCH + 1] = {[BATCH] = {last, 0}};
    for (size_t i = 0; i < BATCH; i++) chain[i].call = (link_function *)((uintptr_t)first_of_many + (first + i) * MANY_STRIDE);
    run(chain);
}

static void many_addresses(void) {
    for (size_t first = 0; first < 2 * MANY; first += BATCH) {
        run_batch(first % MANY, walk_both);
        expect_whole();
    }
}

static size_t timed_walks, timed_frames;
static double timed_ns;

static OPAQUE void time_walks(const struct link *link) {
    (void)link;
    struct caller caller = THIS_CALLER();
    struct timespec start, end;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    for (size_t i = 0; i < timed_walks; i++) unwind(&caller, &seen.bounds, &seen.walk);
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &end);
    timed_ns += (end.tv_sec - start.tv_sec) * 1e9 + (end.tv_nsec - start.tv_nsec);
    timed_frames += timed_walks * seen.walk.depth;
}

static void print_time(const char *unit) {
    printf("%s %.2f\n", unit, timed_ns / timed_frames);
    timed_ns = timed_frames = 0;
}

static void benchmark(void) {
    timed_walks = 1;
    for (size_t first = 0; first < 20 * MANY; first += BATCH) {
        if (first == MANY) print_time("ns/new-frame");
        run_batch(first % MANY, time_walks);
    }
    print_time("ns/frame-of-100000");
    timed_walks = 1000;
    for (int i = 0; i < 200; i++) run_random_chain(20, time_walks);
    print_time("ns/mixed-frame");
    for (int i = 0; i < 20; i++) run_batch(0, time_walks);
    print_time("ns/plain-frame");
}

#define CASE(name) {#name, name}

static const struct {
    const char *name;
    void (*run)(void);
} cases[] = {
    CASE(chains),         CASE(constructor),     CASE(depth_limit),       CASE(checks),      CASE(data_in_frame_pointer),
    CASE(threads),        CASE(short_threads),   CASE(forks),             CASE(harmless),    CASE(stack_use),
    CASE(fibers),         CASE(signals),         CASE(main_stack_growth), CASE(wild_frames), CASE(reload),
    CASE(jit_guessed),    CASE(unusable_tables), CASE(remembered_state),  CASE(many_addresses),
    CASE(jit_mapped),     CASE(jit_wild),        CASE(jit_names),
    CASE(cache_on_thread), CASE(cache_in_loops), CASE(cache_on_fibers), CASE(cache_overflows),
};

int main(int argc, char **argv) {
    if (argc < 2) {
        for (size_t i = 0; i < COUNT(cases); i++) puts(cases[i].name);
        return 0;
    }
    void (*chosen)(void) = strcmp(argv[1], "benchmark") == 0 ? benchmark : NULL;
    for (size_t i = 0; i < COUNT(cases); i++)
        if (strcmp(argv[1], cases[i].name) == 0) chosen = cases[i].run;
    EXPECT(chosen);
    chosen();
    return 0;
}
