/* Files and paths. */
#ifndef CLTRACE_FILE_H
#define CLTRACE_FILE_H

#include <sys/stat.h>

#include "base.h"

#pragma GCC visibility push(hidden)

/* These are not cancellation points, unlike libc's. */
int file_open(const char *path, int flags);
void file_close(int fd);
long file_read(int fd, void *into, size_t room);
bool file_write(int fd, const void *data, size_t size);
long file_slurp(const char *path, void *into, size_t room);

/* fstat, stat and lstat, asked of the kernel. A preload such as fakeroot's or faketime's would give other answers than
 * the follower gets, and may crash once its destructor has run. */
bool file_stat(int fd, struct stat *out);
bool path_stat(const char *path, struct stat *out);
bool link_stat(const char *path, struct stat *out);

/* Whether a descriptor is open on the file that file_stat described earlier. */
bool file_is_same(int fd, const struct stat *earlier);

/* The inode of a path, or 0. */
uint64_t file_inode(const char *path);

/* Creates a folder unless it exists. Like file_open, it leaves its owner every right, whatever the umask. */
bool make_folder(const char *path, mode_t mode);

/* The largest file that can be written without raising SIGXFSZ. */
uint64_t file_size_limit(void);

/* What follows a path's last slash, or all of it. */
const char *base_name(const char *path);

/* Formats into a buffer of PATH_MAX. Fails, with errno set, rather than cutting the path. */
bool make_path(char *out, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* The same for a path as it is seen from a folder. */
bool path_from(char *out, const char *folder, const char *path);

#pragma GCC visibility pop
#endif
