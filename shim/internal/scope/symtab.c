#include "symtab.h"

#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "../base/file.h"

static bool fits(uint64_t offset, uint64_t bytes, uint64_t size) { return offset <= size && bytes <= size - offset; }

static uintptr_t search_table(const char *file, const ElfW(Shdr) * table, const ElfW(Shdr) * names, const char *name) {
    const ElfW(Sym) *symbols = (const void *)(file + table->sh_offset);
    size_t length = strlen(name);
    for (size_t i = 0; i < table->sh_size / sizeof *symbols; i++) {
        const ElfW(Sym) *symbol = &symbols[i];
        if (ELF64_ST_TYPE(symbol->st_info) == STT_OBJECT && fits(symbol->st_name, length, names->sh_size) &&
            memcmp(file + names->sh_offset + symbol->st_name, name, length) == 0)
            return symbol->st_value;
    }
    return 0;
}

static uintptr_t search_file(const char *file, size_t size, const char *name) {
    const ElfW(Ehdr) *header = (const void *)file;
    if (size < sizeof *header || !fits(header->e_shoff, header->e_shnum * sizeof(ElfW(Shdr)), size)) return 0;
    const ElfW(Shdr) *sections = (const void *)(file + header->e_shoff);
    for (const ElfW(Shdr) *table = sections; table < sections + header->e_shnum; table++) {
        if (table->sh_type != SHT_SYMTAB || table->sh_link >= header->e_shnum) continue;
        const ElfW(Shdr) *names = &sections[table->sh_link];
        if (fits(table->sh_offset, table->sh_size, size) && fits(names->sh_offset, names->sh_size, size))
            return search_table(file, table, names, name);
    }
    return 0;
}

uintptr_t symtab_variable(uintptr_t bias, const char *name) {
    int fd = file_open("/proc/self/exe", O_RDONLY);
    if (fd < 0) return 0;
    struct stat status;
    void *file = MAP_FAILED;
    if (file_stat(fd, &status)) file = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    file_close(fd);
    if (file == MAP_FAILED) return 0;
    uintptr_t value = search_file(file, (size_t)status.st_size, name);
    munmap(file, (size_t)status.st_size);
    return value ? bias + value : 0;
}
