#include "perf_map.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../base/file.h"
#include "../base/lock.h"
#include "../base/settings.h"
#include "../base/system.h"

enum { FIRST_ROOM = 1 << 16, MAX_MAP_BYTES = 1 << 30 };

struct buffer {
    void *data;
    size_t used, room;
};

struct function {
    uintptr_t start, size;
    uint32_t name_at, name_length; /* in the text */
};

RESET_BY_FORK static struct lock map_lock;
RESET_BY_FORK static struct buffer text, functions;
RESET_BY_FORK static size_t parsed; /* how much of the text is in functions */

static bool make_room(struct buffer *buffer, size_t bytes) {
    if (bytes <= buffer->room) return true;
    size_t room = buffer->room ? buffer->room : FIRST_ROOM;
    while (room < bytes) room *= 2;
    void *data = allocate(room);
    if (!data) return false;
    if (buffer->data) {
        memcpy(data, buffer->data, buffer->room);
        deallocate(buffer->data, buffer->room);
    }
    buffer->data = data;
    buffer->room = room;
    return true;
}

/* Anyone can write to /tmp, and an earlier process with this id may have left its map there. */
static bool is_ours(const struct stat *file) {
    time_t loaded = (time_t)(settings.loaded_ns / 1000000000) - 1; /* files' times come from a coarser clock */
    return S_ISREG(file->st_mode) && file->st_uid == own_user_id() && file->st_mtime >= loaded;
}

static int open_in(const char *folder, struct stat *file) {
    static char path[PATH_MAX];
    if (!folder || !make_path(path, "%s/perf-%d.map", folder, getpid())) return -1;
    int fd = file_open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
    if (fd < 0 || (file_stat(fd, file) && is_ours(file))) return fd;
    file_close(fd);
    return -1;
}

/* Reads a hexadecimal number and the space after it. Returns NULL for anything else. */
static const char *read_number(const char *at, uintptr_t *value) {
    static const char digits[] = "0123456789abcdefABCDEF";
    if (at[0] == '0' && at[1] == 'x') at += 2;
    size_t length = strspn(at, digits);
    if (length == 0 || at[length] != ' ') return NULL;
    *value = strtoul(at, NULL, 16);
    return at + length + 1;
}

/* A line is "START SIZE NAME", and `end` is its newline. */
static void add_function(const char *line, const char *end) {
    struct function function;
    const char *size = read_number(line, &function.start);
    const char *name = size ? read_number(size, &function.size) : NULL;
    if (!name || !make_room(&functions, functions.used + sizeof function)) return;
    function.name_at = (uint32_t)(name - (const char *)text.data);
    function.name_length = (uint32_t)(end - name);
    memcpy((char *)functions.data + functions.used, &function, sizeof function);
    functions.used += sizeof function;
}

static void read_more(int fd, size_t size) {
    if (size < text.used) text.used = functions.used = parsed = 0; /* the runtime has started it again */
    if (size == text.used || size > MAX_MAP_BYTES || !make_room(&text, size)) return;
    if (lseek(fd, (off_t)text.used, SEEK_SET) < 0) return;
    long got = file_read(fd, (char *)text.data + text.used, size - text.used);
    if (got > 0) text.used += (size_t)got;
}

static void parse_more(void) {
    while (parsed < text.used) {
        const char *line = (const char *)text.data + parsed, *end = memchr(line, '\n', text.used - parsed);
        if (!end) return; /* the runtime is in the middle of this line */
        add_function(line, end);
        parsed += (size_t)(end - line) + 1;
    }
}

bool perf_map_update(void) {
    int saved = errno;
    struct stat file;
    lock(&map_lock);
    int fd = open_in(settings.perf_map_folder, &file);
    if (fd < 0) fd = open_in("/tmp", &file);
    if (fd >= 0) {
        read_more(fd, (size_t)file.st_size);
        file_close(fd);
        parse_more();
    }
    unlock(&map_lock);
    errno = saved;
    return fd >= 0;
}

/* It needs map_lock. */
static struct function function_at(uintptr_t address) {
    const struct function *all = functions.data;
    for (size_t i = functions.used / sizeof *all; i-- > 0;)
        if (address - all[i].start < all[i].size) return all[i];
    return (struct function){0};
}

uintptr_t perf_map_start(uintptr_t address) {
    lock(&map_lock);
    uintptr_t start = function_at(address).start;
    unlock(&map_lock);
    return start;
}

size_t perf_map_name(uintptr_t address, char *out, size_t room) {
    lock(&map_lock);
    struct function function = function_at(address);
    size_t length = function.name_length < room ? function.name_length : room;
    if (length) memcpy(out, (const char *)text.data + function.name_at, length);
    unlock(&map_lock);
    return length;
}
