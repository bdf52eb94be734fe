/* The ELF modules of this process, read without libdl so that the program's dlerror is left alone. */
#ifndef CLTRACE_LOADED_H
#define CLTRACE_LOADED_H

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

/* A module is not one range of addresses. The kernel leaves the gaps between the segments of the program and of the
 * dynamic linker unmapped, and other modules load into them. */
struct loaded {
    const char *path; /* as the dynamic linker has it: empty for the program, and possibly relative */
    uintptr_t bias;
    uintptr_t low; /* the start of the first segment, which tells one module from another */
    const ElfW(Phdr) * headers;
    size_t header_count;
    const ElfW(Dyn) * dynamic;
};

/* A loop over a module's program headers. */
#define FOR_EACH_HEADER(header, module) \
    for (const ElfW(Phdr) *header = (module)->headers; header < (module)->headers + (module)->header_count; header++)

/* The first of them that has a type, or NULL. */
const ElfW(Phdr) * loaded_header(const struct loaded *module, uint32_t type);

struct loaded loaded_from(const struct dl_phdr_info *info);

/* Calls `visit` for each module in load order, until it returns true. Returns whether it did. */
bool loaded_each(bool (*visit)(const struct loaded *module, void *data), void *data);

/* The loaded segment of a module that holds an address, or NULL. */
const ElfW(Phdr) * loaded_segment(const struct loaded *module, uintptr_t address);

/* Finds the module that holds an address. */
bool loaded_at(uintptr_t address, struct loaded *out);

bool loaded_libc(struct loaded *out);

/* The address of a function or variable that the module itself exports, or NULL. */
void *loaded_symbol(const struct loaded *module, const char *name);

/* The same for a function as the dynamic linker would bind it. glibc's debugging allocator has only old versions. */
void *loaded_function(const struct loaded *module, const char *name);

/* The first definition of a name in any module but cltrace, including modules loaded with RTLD_LOCAL. */
void *loaded_find(const char *name);

/* One use of a name that the dynamic linker binds. */
struct import {
    const char *name;
    void **slot; /* through which the module's code reaches it; NULL for a use in its data */
};

/* Calls `visit` for each of a module's imports, until it returns true. Returns whether it did. */
bool loaded_each_import(const struct loaded *module, bool (*visit)(const struct import *, void *), void *data);

/* Whether the dynamic linker binds the module's own uses of a name, so that a preload can take them over. */
bool loaded_imports(const struct loaded *module, const char *name);

/* Calls `visit` with each name that a module leaves for others to define. */
void loaded_each_undefined(const struct loaded *module, void (*visit)(const char *name));

/* The first definition of a name in a module itself or in the libraries that it depends on. */
void *loaded_find_for(const struct loaded *module, const char *name);

/* The next definition of a name after cltrace's own. It calls nothing in libc, so it works while a sanitizer that
 * wraps libc is still starting. */
void *loaded_next(const char *name);

/* The same for the definition that the program would get if cltrace had none. */
void *loaded_first(const char *name);

/* Numbers that change whenever a module is loaded, and whenever one is unloaded. */
struct loaded_tally {
    uint64_t loads, unloads;
};

struct loaded_tally loaded_tally(void);

/* The contents of one of the module's notes, such as its build id, or NULL. */
const unsigned char *loaded_note(const struct loaded *module, const char owner[4], uint32_t type, size_t *length);

bool loaded_is_glibc(const struct loaded *module);

/* Whether an address is in libcltrace.so. */
bool loaded_is_own(uintptr_t address);

#endif
