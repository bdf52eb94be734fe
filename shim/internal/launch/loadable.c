#include "loadable.h"

#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../base/environment.h"
#include "../base/file.h"
#include "../base/settings.h"

/* A file's first lines name its interpreter, and its libraries are named soon after. */
enum { LINE_BYTES = 256, SEARCHED_BYTES = 256 << 10, MOST_SCRIPTS = 4 };

static long read_at(int fd, void *into, size_t bytes, uint64_t offset) {
    return syscall(SYS_pread64, fd, into, bytes, offset);
}

/* Returns false for a static program. */
static bool read_linker(int fd, const ElfW(Ehdr) * header, char name[LINE_BYTES]) {
    ElfW(Phdr) segment;
    memset(name, 0, LINE_BYTES);
    for (size_t i = 0; i < header->e_phnum; i++)
        if (read_at(fd, &segment, sizeof segment, header->e_phoff + i * sizeof segment) == sizeof segment &&
            segment.p_type == PT_INTERP)
            return read_at(fd, name, LINE_BYTES - 1, segment.p_offset) > 0;
    return false;
}

static bool is_musl(const char *linker) { return strstr(linker, "ld-musl") != NULL; }

static bool is_same_file(const char *one, const char *other) {
    struct stat a, b;
    return path_stat(one, &a) && path_stat(other, &b) && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

static __attribute__((noinline)) bool names_opencl(int fd) {
    static const char name[] = "libOpenCL.so";
    char piece[2048];
    long size;
    for (size_t at = 0; at < SEARCHED_BYTES && (size = read_at(fd, piece, sizeof piece, at)) > 0;
         at += sizeof piece - sizeof name)
        if (memmem(piece, (size_t)size, name, strlen(name))) return true;
    return false;
}

/* The dynamic linker ignores LD_PRELOAD in a program that gains privileges. */
static bool is_privileged(int fd, const struct stat *file) {
    return (file->st_mode & S_ISUID && file->st_uid != syscall(SYS_getuid)) ||
           (file->st_mode & S_ISGID && file->st_gid != syscall(SYS_getgid)) ||
           (syscall(SYS_getuid) != 0 && syscall(SYS_fgetxattr, fd, "security.capability", NULL, 0) > 0);
}

static struct loadable examine_binary(int fd, const ElfW(Ehdr) * header, const struct stat *file) {
    const ElfW(Ehdr) *own = (const void *)__ehdr_start;
    char linker[LINE_BYTES];
    if (header->e_ident[EI_CLASS] != own->e_ident[EI_CLASS] || header->e_machine != own->e_machine ||
        is_privileged(fd, file) || access(settings.library, R_OK) != 0)
        return (struct loadable){LOADS_NEVER, names_opencl(fd)};
    if (!read_linker(fd, header, linker)) return (struct loadable){LOADS_PERHAPS, false};
    if (!strcmp(linker, settings.linker) || is_same_file(linker, settings.linker)) return ORDINARY_PROGRAM;
    return (struct loadable){is_musl(linker) == is_musl(settings.linker) ? LOADS_PERHAPS : LOADS_NEVER,
                             names_opencl(fd)};
}

static struct loadable examine(const char *path, int scripts) {
    struct loadable found = ORDINARY_PROGRAM;
    struct stat file;
    int fd = path_stat(path, &file) && S_ISREG(file.st_mode) ? file_open(path, O_RDONLY) : -1;
    if (fd < 0) return found;
    union {
        ElfW(Ehdr) header;
        char line[LINE_BYTES];
    } start = {.line = ""};
    read_at(fd, &start, sizeof start - 1, 0);
    bool is_binary = memcmp(start.line, ELFMAG, SELFMAG) == 0;
    if (is_binary) found = examine_binary(fd, &start.header, &file);
    file_close(fd);
    if (is_binary || scripts == MOST_SCRIPTS) return found;
    if (memcmp(start.line, "#!", 2) != 0) return examine("/bin/sh", scripts + 1);
    char *interpreter = start.line + 2 + strspn(start.line + 2, " \t");
    interpreter[strcspn(interpreter, " \t\n")] = '\0';
    return examine(interpreter, scripts + 1);
}

/* Finds what execvp would start. Like execvp it takes little stack: a crash handler may call it on one of SIGSTKSZ. */
struct loadable loadable_in(const char *program, enum lookup lookup) {
    if (lookup != ON_PATH || strchr(program, '/')) return examine(program, 0);
    const char *folders = environment_find(environ, "PATH=");
    for (const char *at = folders ? folders : "/usr/local/bin:/bin:/usr/bin";; at++) {
        size_t length = strcspn(at, ":"), bytes = length + 1 + strlen(program) + 1;
        if (bytes <= PATH_MAX) {
            char path[bytes];
            struct stat file;
            memcpy(path, at, length);
            path[length] = '/';
            strcpy(path + length + (length > 0), program);
            if (path_stat(path, &file) && S_ISREG(file.st_mode) && file.st_mode & 0111) return examine(path, 0);
        }
        if (!*(at += length)) return examine(program, 0);
    }
}
