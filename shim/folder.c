/* Where traces go: ROOT/run-TIME-PID/PID-RANDOM.cltrace. internal/store is the reading side. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "settings.h"
#include "trace.h"

enum { ABANDONED_RUNS_KEPT = 32 };

/* Static, because a thread with a small stack may be the first to call OpenCL. The trace lock guards it. */
static char root[PATH_MAX];

static bool resolve(char *out, const char *path) {
    return path[0] == '/' ? make_path(out, "%s", path) : make_path(out, "%s/%s", settings.folder, path);
}

static bool make_folders(char *path) {
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0777);
        *slash = '/';
    }
    return mkdir(path, 0777) == 0 || errno == EEXIST;
}

/* The temporary folder is shared, so someone else may have got there first. */
static const char *private_root(char *out) {
    struct stat found;
    if (!resolve(root, settings.temp_dir) || !make_path(out, "%s/cltrace-%u", root, geteuid())) return strerror(errno);
    if ((mkdir(out, 0700) != 0 && errno != EEXIST) || lstat(out, &found) != 0) return strerror(errno);
    if (!S_ISDIR(found.st_mode)) return "it is a link or a file, not a folder";
    if (found.st_uid != geteuid()) return "it belongs to another user";
    if (found.st_mode & 077) return "it is open to other users";
    strcpy(root, out);
    return NULL;
}

const char *folder_prepare(void) {
    char *out = process.run_folder;
    if (settings.run) return make_path(out, "%s", settings.run) ? NULL : strerror(errno);
    if (settings.trace_dir) {
        if (!resolve(out, settings.trace_dir) || !make_folders(out)) return strerror(errno);
        strcpy(root, out);
    } else {
        const char *fault = private_root(out);
        if (fault) return fault;
    }
    struct stat found;
    if (!make_path(out, "%s/run-%019lu-%d", root, (unsigned long)settings.loaded_ns, settings.loaded_pid) ||
        (mkdir(out, 0700) != 0 && errno != EEXIST) || lstat(out, &found) != 0)
        return strerror(errno);
    return S_ISDIR(found.st_mode) && found.st_uid == geteuid() ? NULL : "it is not this user's own folder";
}

/* Calls `visit` for each entry of a folder until it returns true. Links are never followed. */
static bool any_entry(int parent, const char *name, bool (*visit)(int folder, const char *name)) {
    int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *folder = fd < 0 ? NULL : fdopendir(fd);
    bool found = false;
    for (struct dirent *entry; folder && !found && (entry = readdir(folder));)
        found = strcmp(entry->d_name, ".") && strcmp(entry->d_name, "..") && visit(fd, entry->d_name);
    if (folder) closedir(folder);
    return found;
}

/* A traced process locks its journal, and `cltrace run` its `whole` file. */
static bool in_use(int parent, const char *name) {
    if (strcmp(name, "journal") && strcmp(name, "whole")) return any_entry(parent, name, in_use);
    int fd = openat(parent, name, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    bool locked = fd < 0 || flock(fd, LOCK_SH | LOCK_NB) != 0;
    if (fd >= 0) file_close(fd);
    return locked;
}

static bool remove_tree(int parent, const char *name) {
    if (unlinkat(parent, name, 0) != 0) {
        any_entry(parent, name, remove_tree);
        unlinkat(parent, name, AT_REMOVEDIR);
    }
    return false;
}

static int is_run(const struct dirent *entry) { return strncmp(entry->d_name, "run-", 4) == 0; }
static int newest_first(const struct dirent **a, const struct dirent **b) { return strcmp((*b)->d_name, (*a)->d_name); }

/* This is the shim's job because a program that is always killed may never meet the CLI, nor reach the Go side. */
void folder_prune(void) {
    static char path[PATH_MAX];
    if (settings.trace_dir || private_root(path)) return;
    struct dirent **runs;
    int count = scandir(path, &runs, is_run, newest_first), abandoned = 0;
    if (count < 0) return;
    int fd = count > ABANDONED_RUNS_KEPT ? file_open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW) : -1;
    for (int i = 0; i < count; i++) {
        if (fd >= 0 && !in_use(fd, runs[i]->d_name) && ++abandoned > ABANDONED_RUNS_KEPT) remove_tree(fd, runs[i]->d_name);
        free(runs[i]);
    }
    free(runs);
    if (fd >= 0) file_close(fd);
}
