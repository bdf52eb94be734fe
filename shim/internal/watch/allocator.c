#include "allocator.h"

#include "../base/checkers.h"

struct allocator allocator;

void allocator_find(void) {
    if (PEEK(allocator.free)) return;
    allocator.realloc = loaded_next("realloc");
    allocator.munmap = loaded_next("munmap");
    PUBLISH(allocator.free, loaded_next("free"));
}

/* On arm64 a block's header may have another memory tag than the block. */
static bool can_read_headers(void) {
#ifdef __x86_64__
    return loaded_symbol(&allocator.module, "gnu_get_libc_version") && !valgrind_may_run;
#else
    return false;
#endif
}

/* Before glibc 2.34 a hook, such as mcheck's, can put another allocator behind glibc's functions. */
static bool is_hooked(void) {
    void *const *hook = loaded_first("__free_hook");
    return hook && *hook;
}

/* Only the code that frees a block can be trusted to measure it. */
void allocator_study(void) {
    loaded_at((uintptr_t)loaded_first("free"), &allocator.first_module);
    if (!loaded_at((uintptr_t)allocator.free, &allocator.module) || is_hooked()) return;
    allocator.has_glibc_headers = can_read_headers();
    allocator.owns = loaded_function(&allocator.module, "__sanitizer_get_ownership");
    PUBLISH(allocator.usable_size, loaded_function(&allocator.module, "malloc_usable_size"));
}

/* Asked for the size of a freed block, AddressSanitizer would report that in place of the double free. */
size_t allocator_block_bytes(void *block) {
    enum { FLAGS = 7, IS_MAPPED = 2 };
    if (allocator.has_glibc_headers)
        return (glibc_header(block) & ~(size_t)FLAGS) - (glibc_header(block) & IS_MAPPED ? 16 : 8);
    if (!PEEK(allocator.usable_size) || (allocator.owns && !allocator.owns(block))) return 1;
    return allocator.usable_size(block);
}
