/* What the cases share: call chains built from a list of links, and a stand-in for a wrapper at their end. */
#ifndef HARNESS_H
#define HARNESS_H

#include <stdio.h>
#include <stdlib.h>

#include "unwind.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define OPAQUE __attribute__((noipa))
#define EXPECT(condition) ((condition) ? (void)0 : failed(__FILE__, __LINE__, #condition))

/* Written after a call, so that it isn't a tail call. */
#define STAY() __asm__ volatile("" ::: "memory")

_Noreturn void failed(const char *file, int line, const char *condition);

/* A link is a function that calls the next link. Those of variable size take `size` bytes of stack. */
struct link;
typedef void link_function(const struct link *);
struct link {
    link_function *call;
    size_t size;
};

#define CALL_NEXT(link) ((link)[1].call((link) + 1))

/* links.c is compiled once for each of these sets of flags. */
enum shape { SMALL, LARGE, BUSY, BRANCHY, NO_RETURN, ALLOCA, ARRAY, ALIGNED, ALIGNED_ALLOCA, SHAPE_COUNT };
extern link_function *const unoptimized[], *const optimized[], *const framed[], *const hardened[], *const tableless[];

/* Frames whose tables are written out in assembly. */
link_function other_register, wild_frame, remembered, unbalanced_state, first_of_many;
enum { MANY = 100000, MANY_STRIDE = 32 };

/* Code for jit.c to copy, of at most MANY_STRIDE bytes: with a frame record, with the frame pointer left alone, and with
 * the frame pointer set to `size`. */
link_function jit_with_record, jit_without_record, jit_with_data;

/* The name of an address in the perf map as it is now. */
size_t walker_name(uintptr_t address, char *out, size_t room);

/* The cases in jit.c. */
void jit_guessed(void), jit_mapped(void), jit_wild(void), jit_names(void);

/* The cases in cache.c. */
void cache_on_thread(void), cache_in_loops(void), cache_on_fibers(void), cache_overflows(void);

/* The latest walk of this thread, and glibc's opinion of the same stack. */
struct sample {
    struct caller caller;
    struct stack_bounds bounds;
    struct walk walk;
    void *reference[UNWIND_MAX_FRAMES + 2];
    size_t reference_depth;
};
extern _Thread_local struct sample seen;

/* The last link of a chain. The first takes only the walk, and the second the reference as well. */
link_function walk_only, walk_both;

/* Runs a chain, which ends with a link that is one of those two. */
#define RUN(...) run((const struct link[]){__VA_ARGS__})
void run(const struct link *chain);

void expect_same_as_glibc(void);
bool checks_hold(const struct walk *walk);
unsigned random_below(unsigned limit);
void run_random_chain(unsigned length, link_function *last);

#endif
