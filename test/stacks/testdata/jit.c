/* Cases with code that is in no module, as a JIT compiler makes it. */
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "harness.h"

enum { SIZE = MANY_STRIDE, ROOM = 65536 };

static link_function *generate(link_function *original) {
    char *code = mmap(NULL, ROOM, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    EXPECT(code != MAP_FAILED);
    memcpy(code + SIZE, original, SIZE);
    EXPECT(mprotect(code, ROOM, PROT_READ | PROT_EXEC) == 0);
    __builtin___clear_cache(code, code + ROOM);
    return (link_function *)(code + SIZE);
}

static FILE *map;

static void list(link_function *code, const char *name) {
    if (!map) {
        char path[32];
        snprintf(path, sizeof path, "perf-%d.map", getpid());
        EXPECT(map = fopen(path, "w"));
    }
    fprintf(map, "%lx %x %s", (uintptr_t)code, SIZE, name);
    fflush(map);
}

static bool is_in(uint32_t frame, link_function *code) {
    return frame < seen.walk.depth && seen.walk.pc[frame] - (uintptr_t)code < SIZE;
}

/* Runs a chain with `code` in the middle, which native code calls through a pointer, and that native code by name. */
static OPAQUE void call_by_pointer(const struct link *chain) {
    volatile char variable[chain->size + 1]; /* so that this frame has a frame pointer */
    variable[0] = 0;
    chain->call(chain);
    (void)variable[0];
}

static OPAQUE void run_through(link_function *code, link_function *inner, size_t size) {
    call_by_pointer((const struct link[]){{code, size}, {inner, size}, {optimized[SMALL], 0}, {walk_only, 0}});
    STAY();
}

/* The walk must equal one through links that have tables, but for the addresses of those two. */
static void expect_whole_through(link_function *outer, link_function *inner) {
    static struct walk right;
    for (volatile int round = 0; round < 2; round++) {
        run_through(round ? outer : first_of_many, round ? inner : first_of_many, 8);
        if (!round) right = seen.walk;
    }
    EXPECT(seen.walk.end == WALK_WHOLE && seen.walk.repeatable && seen.walk.depth == right.depth);
    EXPECT(is_in(1, inner) && is_in(2, outer));
    EXPECT(memcmp(seen.walk.pc + 3, right.pc + 3, (right.depth - 3) * sizeof *right.pc) == 0);
    EXPECT(memcmp(seen.walk.sp + 4, right.sp + 4, (right.depth - 4) * sizeof *right.sp) == 0);
}

static void expect_stop_at(uint32_t frame, link_function *code) {
    EXPECT(seen.walk.end == WALK_NO_RULE && seen.walk.depth == frame + 1 && is_in(frame, code));
}

void jit_guessed(void) {
    link_function *record = generate(jit_with_record), *bare = generate(jit_without_record);
    expect_whole_through(record, generate(jit_with_record));

    /* The frame pointer is call_by_pointer's, whose frame must not be skipped. */
    run_through(bare, bare, 8);
    expect_stop_at(1, bare);
    EXPECT(seen.walk.repeatable && !seen.walk.needs_fp);

    /* One bad guess takes back the good one before it. */
    run_through(generate(jit_with_data), record, 8);
    expect_stop_at(1, record);
}

void jit_mapped(void) {
    link_function *record = generate(jit_with_record), *bare = generate(jit_without_record);
    link_function *data = generate(jit_with_data);
    list(record, "record\n");
    list(bare, "bare\n");
    list(data, "data\n");
    expect_whole_through(record, record);
#ifdef __x86_64__
    expect_whole_through(record, bare);
    expect_whole_through(bare, record);
    expect_whole_through(bare, bare);
#endif
    run_through(data, record, 8);
    expect_stop_at(2, data);
}

void jit_wild(void) {
    link_function *data = generate(jit_with_data);
    run_through(data, data, 8);
    uintptr_t top = seen.bounds.high, sp = seen.caller.sp;
    const uintptr_t addresses[] = {0, 1, 16, (uintptr_t)data, sp + 1, top + (1ul << 32), 1ul << 62, -16ul, -8ul};
    for (size_t i = 0; i < COUNT(addresses); i++) {
        RUN({data, addresses[i]}, {walk_only, 0});
        expect_stop_at(0, data);
    }
    for (uintptr_t address = sp - ROOM; address < top + ROOM; address += 8) RUN({data, address}, {walk_only, 0});
}

static bool is_named(link_function *code, const char *name) {
    char found[16];
    size_t length = walker_name((uintptr_t)code + SIZE - 1, found, sizeof found);
    return length == strlen(name) && memcmp(found, name, length) == 0;
}

void jit_names(void) {
    link_function *code = generate(jit_with_record), *other = generate(jit_with_record);
    list(code, "first name\n");
    EXPECT(is_named(code, "first name") && is_named(other, ""));
    list(code, "a line not yet");
    EXPECT(is_named(code, "first name"));
    fputs(" ended\n\nnot a line\n12 zz bad size\n7f\n0x", map);
    list(other, "with 0x\n");
    EXPECT(is_named(code, "a line not yet e") && is_named(other, "with 0x"));
    for (int i = 0; i < 5000; i++) list(other, "one of many\n");
    list(code, "newest\n");
    EXPECT(is_named(code, "newest") && is_named(other, "one of many"));
    EXPECT(ftruncate(fileno(map), 0) == 0 && is_named(code, ""));
}
