/* The part of loaded.h that reads a module's dynamic section: what it exports, imports and depends on. */
#include "loaded.h"

#include <string.h>
#include <sys/auxv.h>

#include "file.h"
#include "libc.h"

static uintptr_t dynamic_value(const struct loaded *module, ElfW(Sxword) tag) {
    for (const ElfW(Dyn) *entry = module->dynamic; entry && entry->d_tag; entry++)
        if (entry->d_tag == tag) return entry->d_un.d_val;
    return 0;
}

/* Whether an address in the dynamic section has had the bias added. glibc adds it at load, except where the section
 * is read-only, as in the vDSO; other C libraries never do. A module can be linked at any address (gVisor's vDSO is at
 * 0xffffffffff700000), so the test is whether the address could be in the module as it stands. */
static bool is_relocated(const struct loaded *module, uintptr_t address) {
    const uintptr_t reach = UINT64_C(1) << 32;
    return LIBC_IS_GLIBC && (intptr_t)address >= (intptr_t)module->bias &&
           address - (uintptr_t)module->dynamic + reach < 2 * reach;
}

static const void *dynamic_table(const struct loaded *module, ElfW(Sxword) tag) {
    uintptr_t address = dynamic_value(module, tag);
    return (const void *)(!address || is_relocated(module, address) ? address : address + module->bias);
}

struct lookup {
    const char *name, *strings;
    const ElfW(Sym) * symbols;
    const ElfW(Half) * versions;
    bool takes_any; /* an old version too, or a function that picks the real one */
};

static bool same_text(const char *a, const char *b) {
    while (*a && *a == *b) a++, b++;
    return *a == *b;
}

static bool defines(const struct lookup *lookup, uint32_t index) {
    enum { OLD_VERSION = 0x8000 };
    const ElfW(Sym) *symbol = &lookup->symbols[index];
    unsigned type = ELF64_ST_TYPE(symbol->st_info);
    bool is_plain =
        (type == STT_FUNC || type == STT_OBJECT) && !(lookup->versions && lookup->versions[index] & OLD_VERSION);
    return symbol->st_shndx != SHN_UNDEF && (is_plain || lookup->takes_any) &&
           same_text(lookup->strings + symbol->st_name, lookup->name);
}

static uint32_t search_gnu_hash(const struct lookup *lookup, const uint32_t *table) {
    uint32_t hash = 5381, bucket_count = table[0], first = table[1];
    if (!bucket_count) return 0;
    for (const char *c = lookup->name; *c; c++) hash = hash * 33 + (unsigned char)*c;
    const uint32_t *buckets = table + 4 + table[2] * (sizeof(ElfW(Addr)) / sizeof *table);
    const uint32_t *chain = buckets + bucket_count;
    for (uint32_t index = buckets[hash % bucket_count]; index && index >= first; index++) {
        if ((chain[index - first] | 1) == (hash | 1) && defines(lookup, index)) return index;
        if (chain[index - first] & 1) break;
    }
    return 0;
}

static void *find_symbol(const struct loaded *module, const char *name, bool takes_any) {
    enum { INDIRECT_FUNCTION = 10 };
    struct lookup lookup = {name, dynamic_table(module, DT_STRTAB), dynamic_table(module, DT_SYMTAB),
                            dynamic_table(module, DT_VERSYM), takes_any};
    if (!lookup.strings || !lookup.symbols) return NULL;
    const uint32_t *table = dynamic_table(module, DT_GNU_HASH);
    uint32_t found = 0;
    if (table) {
        found = search_gnu_hash(&lookup, table);
    } else if ((table = dynamic_table(module, DT_HASH))) {
        for (uint32_t index = 1; index < table[1] && !found; index++)
            if (defines(&lookup, index)) found = index;
    }
    if (!found) return NULL;
    void *address = (void *)(module->bias + lookup.symbols[found].st_value);
    if (ELF64_ST_TYPE(lookup.symbols[found].st_info) != INDIRECT_FUNCTION) return address;
    return ((void *(*)(unsigned long, void *))address)(getauxval(AT_HWCAP), NULL);
}

void *loaded_symbol(const struct loaded *module, const char *name) { return find_symbol(module, name, false); }

bool loaded_is_glibc(const struct loaded *module) { return loaded_symbol(module, "gnu_get_libc_version"); }

void *loaded_function(const struct loaded *module, const char *name) {
    void *plain = loaded_symbol(module, name);
    return plain ? plain : find_symbol(module, name, true);
}

/* The second word of either hash table bounds them: a GNU table starts after them, and the older one has all symbols.
 */
void loaded_each_undefined(const struct loaded *module, void (*visit)(const char *name)) {
    const char *strings = dynamic_table(module, DT_STRTAB);
    const ElfW(Sym) *symbols = dynamic_table(module, DT_SYMTAB);
    const uint32_t *table = dynamic_table(module, DT_HASH);
    if (!table) table = dynamic_table(module, DT_GNU_HASH);
    for (uint32_t index = 1; strings && symbols && table && index < table[1]; index++)
        if (symbols[index].st_shndx == SHN_UNDEF) visit(strings + symbols[index].st_name);
}

struct search {
    const char *name;
    void *found;
};

static bool exports(const struct loaded *module, void *data) {
    struct search *search = data;
    return !loaded_is_own(module->low) && (search->found = loaded_symbol(module, search->name));
}

void *loaded_find(const char *name) {
    struct search search = {name, NULL};
    loaded_each(exports, &search);
    return search.found;
}

struct next_search {
    struct search search;
    bool passed_self;
};

/* An earlier definition will do when there is no later one: a layer is loaded after libc. */
static bool exports_next(const struct loaded *module, void *data) {
    struct next_search *next = data;
    if (loaded_is_own((uintptr_t)module->dynamic)) {
        next->passed_self = true;
        return false;
    }
    void *symbol = loaded_function(module, next->search.name);
    if (symbol) next->search.found = symbol;
    return symbol && next->passed_self;
}

static void *find_in_order(const struct link_map *map, const char *name, bool from_first) {
    struct next_search next = {{name, NULL}, from_first};
    if (!map) loaded_each(exports_next, &next);
    while (map && !exports_next(&(struct loaded){.bias = map->l_addr, .dynamic = map->l_ld}, &next)) map = map->l_next;
    return next.search.found;
}

void *loaded_next(const char *name) { return find_in_order(libc_module_list(), name, false); }

/* The list is that of the program's namespace. A copy of cltrace under dlmopen is in another, with its own malloc. */
void *loaded_first(const char *name) {
    const struct link_map *own = libc_module_list();
    while (own && !loaded_is_own((uintptr_t)own->l_ld)) own = own->l_next;
    return find_in_order(own ? libc_module_list() : NULL, name, true);
}

static bool needs(const struct loaded *module, const struct loaded *other) {
    const char *strings = dynamic_table(module, DT_STRTAB);
    uintptr_t soname = dynamic_value(other, DT_SONAME);
    const char *name = soname ? (const char *)dynamic_table(other, DT_STRTAB) + soname : base_name(other->path);
    for (const ElfW(Dyn) *entry = module->dynamic; entry && entry->d_tag; entry++) {
        if (entry->d_tag != DT_NEEDED) continue;
        const char *needed = strings + entry->d_un.d_val;
        if (strcmp(needed, name) == 0 || strcmp(needed, other->path) == 0) return true;
    }
    return false;
}

struct descent {
    const struct loaded *root, *target;
    int steps_left; /* dependencies can form a cycle */
};

static bool descends(const struct loaded *root, const struct loaded *target, int steps_left);

static bool leads_to_target(const struct loaded *module, void *data) {
    const struct descent *descent = data;
    return needs(module, descent->target) && descends(descent->root, module, descent->steps_left - 1);
}

static bool descends(const struct loaded *root, const struct loaded *target, int steps_left) {
    return root->low == target->low ||
           (steps_left && loaded_each(leads_to_target, &(struct descent){root, target, steps_left}));
}

struct scoped_search {
    const struct loaded *root;
    struct search search;
};

static bool exports_to_root(const struct loaded *module, void *data) {
    enum { MAX_DEPTH = 4 };
    struct scoped_search *scoped = data;
    return exports(module, &scoped->search) && descends(scoped->root, module, MAX_DEPTH);
}

void *loaded_find_for(const struct loaded *module, const char *name) {
    struct scoped_search scoped = {module, {name, NULL}};
    return loaded_each(exports_to_root, &scoped) ? scoped.search.found : NULL;
}

static bool is_slot(uint32_t relocation) {
#ifdef __x86_64__
    return relocation == R_X86_64_JUMP_SLOT || relocation == R_X86_64_GLOB_DAT;
#else
    return relocation == R_AARCH64_JUMP_SLOT || relocation == R_AARCH64_GLOB_DAT;
#endif
}

bool loaded_each_import(const struct loaded *module, bool (*visit)(const struct import *, void *), void *data) {
    static const ElfW(Sxword) tables[][2] = {{DT_JMPREL, DT_PLTRELSZ}, {DT_RELA, DT_RELASZ}};
    const char *strings = dynamic_table(module, DT_STRTAB);
    const ElfW(Sym) *symbols = dynamic_table(module, DT_SYMTAB);
    for (size_t t = 0; t < 2 && strings && symbols; t++) {
        const ElfW(Rela) *relocations = dynamic_table(module, tables[t][0]);
        size_t count = relocations ? dynamic_value(module, tables[t][1]) / sizeof *relocations : 0;
        for (size_t i = 0; i < count; i++) {
            size_t index = ELF64_R_SYM(relocations[i].r_info);
            struct import import = {strings + symbols[index].st_name, NULL};
            if (is_slot(ELF64_R_TYPE(relocations[i].r_info)))
                import.slot = (void **)(module->bias + relocations[i].r_offset);
            if (index && visit(&import, data)) return true;
        }
    }
    return false;
}

static bool has_name(const struct import *import, void *name) { return strcmp(import->name, name) == 0; }

bool loaded_imports(const struct loaded *module, const char *name) {
    return loaded_each_import(module, has_name, (void *)name);
}
