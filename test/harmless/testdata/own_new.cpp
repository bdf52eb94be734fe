/* A plugin with a new and a delete of its own, which must stay a pair inside a C program. */
#include <stdlib.h>

static char pool[64];

__attribute__((noipa)) void *operator new(size_t) { return pool; }

__attribute__((noipa)) void operator delete(void *block) noexcept {
    if (block != pool) abort();
}

void operator delete(void *block, size_t) noexcept { operator delete(block); }

__attribute__((constructor)) static void use_both() { operator delete(operator new(8)); }
