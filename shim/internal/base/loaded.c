/* The part of loaded.h that finds modules. loaded_symbols.c has the rest. */
#include "loaded.h"

#include <string.h>

#include "libc.h"
#include "linker.h"

bool loaded_is_own(uintptr_t address) { return address >= (uintptr_t)__ehdr_start && address < (uintptr_t)_end; }

struct visitor {
    bool (*visit)(const struct loaded *, void *);
    void *data;
};

static struct loaded module_of(const char *path, uintptr_t bias, const ElfW(Phdr) * headers, size_t header_count) {
    struct loaded module = {path, bias, UINTPTR_MAX, headers, header_count, NULL};
    FOR_EACH_HEADER(header, &module) {
        uintptr_t start = bias + header->p_vaddr;
        if (header->p_type == PT_DYNAMIC) module.dynamic = (const void *)start;
        if (header->p_type == PT_LOAD && start < module.low) module.low = start;
    }
    return module;
}

struct loaded loaded_from(const struct dl_phdr_info *info) {
    return module_of(libc_module_path(info), info->dlpi_addr, info->dlpi_phdr, info->dlpi_phnum);
}

static int describe(struct dl_phdr_info *info, size_t size, void *data) {
    (void)size;
    const struct visitor *visitor = data;
    struct loaded module = loaded_from(info);
    return visitor->visit(&module, visitor->data);
}

bool loaded_each(bool (*visit)(const struct loaded *, void *), void *data) {
    struct visitor visitor = {visit, data};
    return linker_iterate(describe, &visitor) != 0;
}

const ElfW(Phdr) * loaded_header(const struct loaded *module, uint32_t type) {
    FOR_EACH_HEADER(header, module)
        if (header->p_type == type) return header;
    return NULL;
}

const ElfW(Phdr) * loaded_segment(const struct loaded *module, uintptr_t address) {
    FOR_EACH_HEADER(header, module)
        if (header->p_type == PT_LOAD && address - (module->bias + header->p_vaddr) < header->p_memsz) return header;
    return NULL;
}

/* What _dl_find_object fills in. It is declared here so that a library built for an older glibc can use it too. */
struct found_object {
    uint64_t flags;
    const ElfW(Ehdr) * start;
    const void *end;
    const struct link_map *map;
    uint64_t rest[8];
};

/* Asks _dl_find_object (glibc 2.35), which takes no lock. It takes some modules for one range of addresses (glibc bug
 * 31943), so its answer is checked, and no answer proves nothing. */
static bool find_without_lock(uintptr_t address, struct loaded *out) {
    enum { FIRST_PAGE = 4096 };
    static void *function;
    static bool looked_up;
    if (!PEEK(looked_up)) {
        PUBLISH(function, loaded_find("_dl_find_object"));
        PUBLISH(looked_up, true);
    }
    int (*find)(uintptr_t, struct found_object *) = PEEK(function);
    struct found_object found;
    if (!find || find(address, &found) != 0) return false;
    const ElfW(Ehdr) *elf = found.start;
    if (memcmp(elf->e_ident, ELFMAG, SELFMAG) != 0) return false;
    if (elf->e_phoff + elf->e_phnum * sizeof(ElfW(Phdr)) > FIRST_PAGE) return false;
    *out = module_of(found.map->l_name, found.map->l_addr, (const void *)((uintptr_t)elf + elf->e_phoff), elf->e_phnum);
    return loaded_segment(out, address) != NULL;
}

static bool holds(const struct loaded *module, void *data) {
    struct loaded *wanted = data;
    if (!loaded_segment(module, wanted->low)) return false;
    *wanted = *module;
    return true;
}

bool loaded_at(uintptr_t address, struct loaded *out) {
    if (find_without_lock(address, out)) return true;
    *out = (struct loaded){.low = address};
    return loaded_each(holds, out);
}

/* No other module has a reason to define this function. */
static bool is_libc(const struct loaded *module, void *out) {
    *(struct loaded *)out = *module;
    return loaded_symbol(module, "getauxval");
}

bool loaded_libc(struct loaded *out) { return loaded_each(is_libc, out); }

/* Android 10 keeps no counts. A hash of the modules' addresses changes when they would. */
static int read_tally(struct dl_phdr_info *info, size_t size, void *data) {
    struct loaded_tally *tally = data;
    if (size >= offsetof(struct dl_phdr_info, dlpi_subs) + sizeof info->dlpi_subs) {
        *tally = (struct loaded_tally){info->dlpi_adds, info->dlpi_subs};
        return 1;
    }
    tally->loads = tally->unloads = (tally->loads ^ info->dlpi_addr) * HASH_MULTIPLIER;
    return 0;
}

struct loaded_tally loaded_tally(void) {
    struct loaded_tally tally = {0, 0};
    linker_iterate(read_tally, &tally);
    return tally;
}

const unsigned char *loaded_note(const struct loaded *module, const char owner[4], uint32_t type, size_t *length) {
    FOR_EACH_HEADER(header, module) {
        if (header->p_type != PT_NOTE) continue;
        const unsigned char *notes = (const void *)(module->bias + header->p_vaddr);
        size_t pad = header->p_align == 8 ? 7 : 3;
        for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= header->p_memsz;) {
            const ElfW(Nhdr) *note = (const void *)(notes + at);
            size_t body = (at + sizeof *note + note->n_namesz + pad) & ~pad;
            if (body + note->n_descsz > header->p_memsz) break;
            if (note->n_type == type && note->n_namesz == 4 && memcmp(note + 1, owner, 4) == 0) {
                *length = note->n_descsz;
                return notes + body;
            }
            at = (body + note->n_descsz + pad) & ~pad;
        }
    }
    return NULL;
}
