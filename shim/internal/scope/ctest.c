#include "ctest.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../base/file.h"
#include "../base/settings.h"

enum { MAX_ANCESTORS = 32 };

static const char *proc_path(long pid, const char *name) {
    static char path[64];
    snprintf(path, sizeof path, "/proc/%ld/%s", pid, name);
    return path;
}

/* Returns the parent's pid, or 0. The file reads "PID (NAME) STATE PARENT ...". */
static long read_stat(long pid, bool *is_ctest) {
    char text[128];
    text[file_slurp(proc_path(pid, "stat"), text, sizeof text - 1)] = '\0';
    const char *name = strchr(text, '('), *end = strrchr(text, ')');
    if (!name || !end || strlen(end) < sizeof ") S ") return 0;
    *is_ctest = strncmp(name, "(ctest) ", 8) == 0 || strncmp(name, "(ctest3) ", 9) == 0;
    return atol(end + strlen(") S "));
}

static size_t add_link(char *out, const char *link) {
    ssize_t length = readlink(link, out, PATH_MAX - 1);
    if (length < 0) length = 0;
    out[length] = '\0';
    return (size_t)length + 1;
}

void ctest_record(struct writer *writer) {
    static char text[2 * PATH_MAX + MAX_COMMAND_BYTES];
    long child = 0, pid = getpid();
    bool is_ctest = false;
    for (int i = 0; i < MAX_ANCESTORS && pid > 0; i++) {
        long parent = read_stat(pid, &is_ctest);
        if (is_ctest) break;
        child = pid;
        pid = parent;
    }
    if (!is_ctest || !child) return;
    size_t bytes = add_link(text, proc_path(pid, "cwd"));
    bytes += add_link(text + bytes, "/proc/self/exe");
    if (child == getpid()) {
        memcpy(text + bytes, settings.command, settings.command_bytes);
        bytes += settings.command_bytes;
    } else {
        bytes += (size_t)file_slurp(proc_path(child, "cmdline"), text + bytes, MAX_COMMAND_BYTES);
    }
    journal_append_long(writer, RECORD_SCOPE, FIELDS(scope, MARKER_CTEST, 0, bytes), text, bytes, NULL, 0);
}
