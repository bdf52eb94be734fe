#include "go_data.h"

#include <sys/mman.h>
#include <unistd.h>

#include "internal/base/loaded.h"

/* Filled in after linking, which the compiler must not know. */
__attribute__((section(".cltrace.deferred"))) static const volatile struct {
    uint64_t address, count;           /* of the relocations */
    uint64_t zeroed_start, zeroed_end; /* the zeroed data that holds no pointers */
} deferred = {0, 0, 0, 0};

static bool protect_zeroed(const struct loaded *self, int protection) {
    uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
    uintptr_t start = (self->bias + deferred.zeroed_start + page - 1) & -page;
    uintptr_t end = (self->bias + deferred.zeroed_end) & -page;
    return end <= start || mprotect((void *)start, end - start, protection) == 0;
}

/* Changes the pages that the dynamic linker made read-only when it had done its part. */
static bool protect_relro(const struct loaded *self, int protection) {
    uintptr_t page = ~((uintptr_t)sysconf(_SC_PAGESIZE) - 1);
    const ElfW(Phdr) *relro = loaded_header(self, PT_GNU_RELRO);
    if (!relro) return true;
    uintptr_t start = self->bias + relro->p_vaddr, end = (start + relro->p_memsz) & page;
    return mprotect((void *)(start & page), end - (start & page), protection) == 0;
}

void go_data_freeze(void) {
    struct loaded self;
    if (loaded_at((uintptr_t)protect_relro, &self)) protect_zeroed(&self, PROT_READ);
}

bool go_data_prepare(void) {
    struct loaded self;
    if (!loaded_at((uintptr_t)protect_relro, &self) || !protect_relro(&self, PROT_READ | PROT_WRITE)) return false;
    const ElfW(Rela) *relocation = (const void *)(self.bias + deferred.address), *end = relocation + deferred.count;
    for (; relocation < end; relocation++)
        *(uintptr_t *)(self.bias + relocation->r_offset) = self.bias + (uintptr_t)relocation->r_addend;
    protect_relro(&self, PROT_READ);
    return protect_zeroed(&self, PROT_READ | PROT_WRITE);
}
