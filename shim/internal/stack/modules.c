#include "modules.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "../base/environment.h"
#include "../base/file.h"
#include "known.h"

enum { MAX_SPANS = 1024, MAX_BUILD_ID = 64 };

static struct span spans[MAX_SPANS];
RESET_BY_FORK static uint32_t span_count, spans_seen, module_count;

bool module_is_loader(const struct loaded *module) {
    return starts_with(base_name(module->path), "libOpenCL") && loaded_symbol(module, "clGetPlatformIDs");
}

/* Copies the path from a line of /proc/self/maps if its range holds the address. The kernel escapes newlines there. */
static bool path_of_line(char *line, uintptr_t address, char *out) {
    uintptr_t low = strtoull(line, &line, 16), high = *line ? strtoull(line + 1, &line, 16) : 0;
    const char *path = strchr(line, '/');
    if (address < low || address >= high || !path || !make_path(out, "%s", path)) return false;
    for (char *newline = out; (newline = strstr(newline, "\\012")); newline++) {
        *newline = '\n';
        memmove(newline + 1, newline + 4, strlen(newline + 4) + 1);
    }
    static const char gone[] = " (deleted)";
    size_t length = strlen(out);
    if (length >= sizeof gone && strcmp(out + length - (sizeof gone - 1), gone) == 0)
        out[length - (sizeof gone - 1)] = '\0';
    return true;
}

/* The dynamic linker has no name for the program, and a relative one means nothing after a chdir. */
static bool path_from_kernel(uintptr_t address, char *out) {
    static char text[2 * PATH_MAX];
    int fd = file_open("/proc/self/maps", O_RDONLY);
    if (fd < 0) return false;
    bool found = false;
    size_t kept = 0;
    for (long got; !found && (got = file_read(fd, text + kept, sizeof text - 1 - kept)) > 0;) {
        text[kept + (size_t)got] = '\0';
        char *line = text;
        for (char *end; !found && (end = strchr(line, '\n')); line = end + 1) {
            *end = '\0';
            found = path_of_line(line, address, out);
        }
        kept = strlen(line);
        memmove(text, line, kept);
    }
    file_close(fd);
    return found;
}

static uint32_t record_module(struct thread *thread, const struct loaded *module) {
    static char resolved[PATH_MAX];
    const char *path = module->path[0] != '/' && path_from_kernel(module->low, resolved) ? resolved : module->path;
    size_t path_bytes = strnlen(path, PATH_MAX), id_bytes = 0;
    const unsigned char *build_id = loaded_note(module, "GNU", NT_GNU_BUILD_ID, &id_bytes);
    if (id_bytes > MAX_BUILD_ID) id_bytes = 0;
    struct stat file = {0};
    if (!id_bytes) path_stat(path, &file);
    uint64_t modified = (uint64_t)file.st_mtim.tv_sec * 1000000000 + (uint64_t)file.st_mtim.tv_nsec;

    struct key key =
        key_add_bytes(key_add_bytes(key_start(SORT_MODULE, modified), path, path_bytes), build_id, id_bytes);
    uint32_t id = intern_find(&known.by_content, key);
    if (id || module_count + 1 == TRACE_SCRIPT_MODULE) return id;
    id = ++module_count;
    journal_append_long(&thread->writer, RECORD_MODULE,
                        FIELDS(module, id, (uint64_t)file.st_size, modified, id_bytes, id_bytes + path_bytes), build_id,
                        id_bytes, path, path_bytes);
    if (loaded_symbol(module, "clGetExtensionFunctionAddress") && !module_is_loader(module))
        journal_append(&thread->writer, RECORD_DRIVER, FIELDS(driver, id));
    intern_put(&known.by_content, key, id);
    return id;
}

const struct span *module_at(struct thread *thread, uintptr_t address) {
    for (uint32_t i = 0; i < span_count; i++)
        if (address >= spans[i].low && address < spans[i].high) return &spans[i];
    struct loaded module;
    unlock(&known.lock);
    bool found = loaded_at(address, &module);
    lock(&known.lock);
    if (!found) return NULL;
    const ElfW(Phdr) *segment = loaded_segment(&module, address);
    uintptr_t low = module.bias + segment->p_vaddr;
    if (span_count == MAX_SPANS) span_count = 0;
    PUBLISH(spans_seen, spans_seen + 1);
    struct span *span = &spans[span_count++];
    *span = (struct span){low, low + segment->p_memsz, module.bias, record_module(thread, &module),
                          module_is_loader(&module) || loaded_symbol(&module, "clGetLayerInfo")};
    return span;
}

uint32_t modules_spans_seen(void) { return PEEK(spans_seen); }

void modules_forget(void) { span_count = 0; }
