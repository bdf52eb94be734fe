#include "file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

int file_open(const char *path, int flags) {
    int fd = (int)syscall(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC, 0600);
    if (fd >= 0 && flags & O_CREAT) fchmod(fd, 0600);
    return fd;
}

void file_close(int fd) {
    int saved = errno;
    syscall(SYS_close, fd);
    errno = saved;
}

long file_read(int fd, void *into, size_t room) { return syscall(SYS_read, fd, into, room); }

bool file_write(int fd, const void *data, size_t size) {
    for (const char *rest = data; size;) {
        long written = syscall(SYS_write, fd, rest, size);
        if (written < 0 && errno == EINTR) continue;
        if (written <= 0) return false;
        rest += written;
        size -= (size_t)written;
    }
    return true;
}

long file_slurp(const char *path, void *into, size_t room) {
    int fd = file_open(path, O_RDONLY);
    if (fd < 0) return 0;
    long size = file_read(fd, into, room);
    file_close(fd);
    return size < 0 ? 0 : size;
}

bool file_stat(int fd, struct stat *out) { return fd >= 0 && syscall(SYS_newfstatat, fd, "", out, AT_EMPTY_PATH) == 0; }

bool path_stat(const char *path, struct stat *out) { return syscall(SYS_newfstatat, AT_FDCWD, path, out, 0) == 0; }

bool link_stat(const char *path, struct stat *out) {
    return syscall(SYS_newfstatat, AT_FDCWD, path, out, AT_SYMLINK_NOFOLLOW) == 0;
}

bool file_is_same(int fd, const struct stat *earlier) {
    struct stat now;
    return file_stat(fd, &now) && now.st_dev == earlier->st_dev && now.st_ino == earlier->st_ino;
}

uint64_t file_inode(const char *path) {
    struct stat found;
    return path_stat(path, &found) ? found.st_ino : 0;
}

bool make_folder(const char *path, mode_t mode) {
    struct stat made;
    if (mkdir(path, mode) != 0) return errno == EEXIST;
    return path_stat(path, &made) && ((made.st_mode & 0700) == 0700 || chmod(path, made.st_mode | 0700) == 0);
}

uint64_t file_size_limit(void) {
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 ? limit.rlim_cur : RLIM_INFINITY;
}

const char *base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool make_path(char *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(out, PATH_MAX, format, arguments);
    va_end(arguments);
    if (length >= PATH_MAX) errno = ENAMETOOLONG;
    return length > 0 && length < PATH_MAX;
}

bool path_from(char *out, const char *folder, const char *path) {
    return path[0] == '/' ? make_path(out, "%s", path) : make_path(out, "%s/%s", folder, path);
}
