#include "run.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../base/environment.h"
#include "../base/file.h"
#include "../base/settings.h"
#include "../base/system.h"
#include "../base/variables_gen.h"
#include "record_gen.h"

#define FOLDER_VARIABLE "CLTRACE_BARE_FOLDER="
#define NAME_FORMAT TRACE_RUN_PREFIX "%019lu-%d-%08x"

struct run run;

static uint32_t runs_setting;

static uint64_t hash_of(const char *text) {
    uint64_t hash = 0;
    while (*text) hash = (hash + (unsigned char)*text++) * HASH_MULTIPLIER;
    return hash;
}

/* A number for all that the processes of one run have in common. The order of the variables does not count. */
static uint32_t own_setting(void) {
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    uint64_t hash = hash_of(host) + own_user_id();
    hash = (hash * HASH_MULTIPLIER + file_inode("/proc/self/ns/pid")) * HASH_MULTIPLIER;
    hash = (hash + file_inode("/proc/self/ns/mnt")) * HASH_MULTIPLIER;
    for (char **entry = settings.variables; *entry; entry++)
        if (starts_with(*entry, VARIABLES_PREFIX) && !starts_with(*entry, RUN_VARIABLE) &&
            !starts_with(*entry, FOLDER_VARIABLE))
            hash += hash_of(*entry);
    return (uint32_t)(hash >> 32);
}

/* Makes this process the first of a new run, inside the one that it was in. */
static void begin(void) {
    static char root[PATH_MAX];
    strcpy(run.outer, run.folder);
    run.first_pid = getpid();
    runs_setting = own_setting();
    settings.first_folder = settings.folder;
    const char *given = settings.trace_dir ? settings.trace_dir : settings.temp_dir;
    char private[32] = "";
    if (!settings.trace_dir) snprintf(private, sizeof private, "/" TRACE_PRIVATE_PREFIX "%u", own_user_id());
    if (!path_from(root, settings.folder, given) ||
        !make_path(run.folder, "%s%s/" NAME_FORMAT, root, private, (unsigned long)settings.loaded_ns, run.first_pid,
                   runs_setting))
        run.folder[0] = '\0';
}

static bool inherit(void) {
    const char *folder = environment_find(settings.variables, RUN_VARIABLE);
    unsigned long began;
    if (!folder || folder[0] != '/' ||
        sscanf(base_name(folder), NAME_FORMAT, &began, &run.first_pid, &runs_setting) != 3 ||
        !make_path(run.folder, "%s", folder))
        return false;
    settings.first_folder = environment_find(settings.variables, FOLDER_VARIABLE);
    return settings.first_folder && runs_setting == own_setting();
}

void run_join(void) {
    static char name[sizeof RUN_VARIABLE + PATH_MAX], folder[sizeof FOLDER_VARIABLE + PATH_MAX];
    if (settings.run) {
        make_path(run.folder, "%s", settings.run);
        return;
    }
    run.began_here = !inherit();
    if (run.began_here) begin();
    else run.has_others = run_is_first() && run_has_folder(); /* from before an exec */
    snprintf(run.variables[0] = name, sizeof name, RUN_VARIABLE "%s", run.folder);
    snprintf(run.variables[1] = folder, sizeof folder, FOLDER_VARIABLE "%s", settings.first_folder);
    for (char **entry = run.variables; run.began_here && *entry; entry++) environment_put(*entry);
}

void run_note_child(void) { PUBLISH(run.has_others, true); }

bool run_is_first(void) { return getpid() == run.first_pid; }

bool run_has_folder(void) { return file_inode(run.folder) != 0; }

static bool make_folders(char *path) {
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        make_folder(path, 0777);
        *slash = '/';
    }
    return make_folder(path, 0777);
}

/* The temporary folder is shared, so someone else may have got there first. */
static const char *make_private(const char *path) {
    struct stat found;
    if (!make_folder(path, 0700) || !link_stat(path, &found)) return strerror(errno);
    if (!S_ISDIR(found.st_mode)) return "it is a link or a file, not a folder";
    if (found.st_uid != own_user_id()) return "it belongs to another user";
    if (found.st_mode & 077) return "it is open to other users";
    return (found.st_mode & 0700) == 0700 || chmod(path, 0700) == 0 ? NULL : strerror(errno);
}

/* Leaves the root's name in `path` if the fault is there. */
static const char *make_run_folder(char *path) {
    char *slash = strrchr(path, '/');
    if (!slash) return strerror(ENAMETOOLONG);
    *slash = '\0';
    const char *fault = !settings.trace_dir ? make_private(path) : make_folders(path) ? NULL : strerror(errno);
    if (fault) return fault;
    *slash = '/';
    return make_private(path);
}

const char *run_prepare(const char **faulty_folder) {
    static char path[PATH_MAX]; /* a thread with a small stack may be the first to call OpenCL */
    *faulty_folder = strcpy(path, run.folder);
    if (settings.run) return NULL;
    /* The process may have changed since it was loaded, and may have a better TMPDIR than the first had. */
    if (runs_setting == own_setting()) {
        const char *fault = make_run_folder(path);
        if (!fault || run_is_first()) return fault;
    }
    begin();
    return make_run_folder(strcpy(path, run.folder));
}

/* An empty file takes no descriptor and no block. Another user's run is left alone. */
static void leave_mark(const char *folder, const char *name) {
    char path[PATH_MAX];
    if (make_path(path, "%s", folder) && !make_run_folder(path) && make_path(path, "%s/%s", folder, name))
        mknod(path, S_IFREG | 0600, 0);
}

void run_note_untraced(void) { leave_mark(run.folder, TRACE_MARKER_FILE); }

void run_fail(const char *folder) { leave_mark(folder, TRACE_FAILED_FILE); }
