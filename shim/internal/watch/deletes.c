#include "deletes.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../base/settings.h"
#include "allocator.h"
#include "frees.h"
#include "starts.h"

/* delete and delete[], each alone and with a size, an alignment or std::nothrow. */
#define FORMS(X, name) \
    X(name)            \
    X(name##m)         \
    X(name##RKSt9nothrow_t) X(name##St11align_val_t) X(name##mSt11align_val_t) X(name##St11align_val_tRKSt9nothrow_t)
#define EACH_DELETE(X) FORMS(X, _ZdlPv) FORMS(X, _ZdaPv)

typedef void delete_function(void *block, uintptr_t second, uintptr_t third);

#define DEFINE_DELETE(name)                                                 \
    static delete_function *real##name;                                     \
    static void our##name(void *block, uintptr_t second, uintptr_t third) { \
        if (!starts_are_empty()) {                                          \
            const struct caller caller = THIS_CALLER();                     \
            frees_look(BY_DELETE, block, 0, &caller);                       \
        }                                                                   \
        real##name(block, second, third);                                   \
    }
#define LIST_DELETE(name) {#name, &real##name, our##name},

EACH_DELETE(DEFINE_DELETE)

static const struct form {
    const char *name;
    delete_function **real, *ours;
} forms[] = {EACH_DELETE(LIST_DELETE)};

enum { FORM_COUNT = sizeof forms / sizeof *forms };

/* The dynamic linker protects the whole pages of this segment, and leaves the last part of one writable. */
static bool is_read_only(const struct loaded *module, uintptr_t page, uintptr_t page_bytes) {
    const ElfW(Phdr) *relro = loaded_header(module, PT_GNU_RELRO);
    if (!relro) return false;
    uintptr_t start = module->bias + relro->p_vaddr;
    return page + page_bytes > start && page + page_bytes <= start + relro->p_memsz;
}

static bool redirect(const struct import *import, void *module) {
    for (const struct form *form = forms; form < forms + FORM_COUNT; form++) {
        if (!*form->real || !import->slot || strcmp(import->name, form->name) != 0) continue;
        uintptr_t page_bytes = (uintptr_t)getpagesize(), page = (uintptr_t)import->slot & -page_bytes;
        bool is_protected = is_read_only(module, page, page_bytes);
        if (is_protected && mprotect((void *)page, page_bytes, PROT_READ | PROT_WRITE) != 0) break;
        PUBLISH(*import->slot, (void *)form->ours);
        if (is_protected) mprotect((void *)page, page_bytes, PROT_READ);
    }
    return false;
}

static bool redirect_module(const struct loaded *module, void *modules_left) {
    if (module->low != allocator.module.low) loaded_each_import(module, redirect, (void *)module);
    return --*(size_t *)modules_left == 0;
}

void deletes_redirect(void) {
    bool has_any = false;
    for (const struct form *form = forms; form < forms + FORM_COUNT; form++) {
        void *first = loaded_first(form->name);
        if (!loaded_segment(&allocator.module, (uintptr_t)first)) continue;
        *form->real = first;
        has_any = true;
    }
    size_t modules_left = settings.startup_modules;
    if (has_any && modules_left) loaded_each(redirect_module, &modules_left);
}
