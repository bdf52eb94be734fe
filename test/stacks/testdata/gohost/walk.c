#include "walk.h"

#include <dlfcn.h>

#include "_cgo_export.h"

static _Thread_local struct stack_bounds bounds;
static __typeof__(unwind) *walker;

bool load_walker(void) {
    void *library = dlopen("./libwalker.so", RTLD_NOW);
    return library && (walker = dlsym(library, "unwind"));
}

static __attribute__((noinline)) void wrapper(struct walk *out) {
    struct caller caller = THIS_CALLER();
    walker(&caller, &bounds, out);
}

void take_walk(struct walk *out, bool moves_stack) {
    if (moves_stack) growStack();
    wrapper(out);
    __asm__ volatile("" ::: "memory");
}

void call_back(void) {
    walkInCallback();
    __asm__ volatile("" ::: "memory");
}
