/* The functions by which the program gives memory back. internal/watch looks at what they are given. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "internal/watch/allocator.h"
#include "internal/watch/frees.h"
#include "internal/watch/starts.h"

EXPORT void free(void *block) { __atomic_load_n(&free_route, __ATOMIC_RELAXED)(block); }

EXPORT void *realloc(void *block, size_t bytes) {
    if (UNLIKELY(!PEEK(allocator.free))) allocator_find();
    if (UNLIKELY(!starts_are_empty()) && frees_is_watched(block)) return frees_realloc(block, bytes, THIS_CALLER());
    return allocator.realloc(block, bytes);
}

EXPORT int munmap(void *pages, size_t bytes) {
    if (UNLIKELY(!PEEK(allocator.free))) allocator_find();
    if (UNLIKELY(!starts_are_empty()) && bytes && (uintptr_t)pages % (uintptr_t)getpagesize() == 0) {
        const struct caller caller = THIS_CALLER();
        frees_look(BY_MUNMAP, pages, bytes, &caller);
    }
    return allocator.munmap(pages, bytes);
}

/* Go links with -Bsymbolic, so the library's own calls would reach the functions above, although its malloc may be that
 * of an allocator ahead of us. main.go has the linker send them to those below, which go where the malloc went. */
static void *first_function(void **cache, const char *name) {
    if (!PEEK(*cache)) PUBLISH(*cache, loaded_first(name));
    return *cache;
}

void __wrap_free(void *block) {
    static void *real;
    ((void (*)(void *))first_function(&real, "free"))(block);
}

void *__wrap_realloc(void *block, size_t bytes) {
    static void *real;
    return ((void *(*)(void *, size_t))first_function(&real, "realloc"))(block, bytes);
}

int __wrap_munmap(void *pages, size_t bytes) {
    static void *real;
    return ((int (*)(void *, size_t))first_function(&real, "munmap"))(pages, bytes);
}
