#include "settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>
#include <unistd.h>

#include "file.h"
#include "libc.h"
#include "loaded.h"
#include "system.h"
#include "variables_gen.h"

struct settings settings;

bool starts_with(const char *text, const char *prefix) { return strncmp(text, prefix, strlen(prefix)) == 0; }

const char *environment_find(char *const *entries, const char *name) {
    for (; entries && *entries; entries++)
        if (starts_with(*entries, name) && (*entries)[strlen(name)]) return *entries + strlen(name);
    return NULL;
}

/* Whether the library or its follower needs an entry of the environment. The last four locate debuginfod's cache. */
static bool is_needed(const char *entry) {
    static const char *const prefixes[] = {
        VARIABLES_PREFIX,         "NO_COLOR=",        "TERM=",           "TMPDIR=", "DOTNET_PerfMapJitDumpPath=",
        "DEBUGINFOD_CACHE_PATH=", "DEBUGINFOD_URLS=", "XDG_CACHE_HOME=", "HOME=",
    };
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
        if (starts_with(entry, prefixes[i])) return true;
    return false;
}

static void keep_variables(void) {
    static char copies[64 << 10];
    size_t used = 0, count = 0;
    for (char **entry = environ; entry && *entry && count < MAX_VARIABLES; entry++) {
        if (!is_needed(*entry)) continue;
        size_t size = strlen(*entry) + 1;
        if (size > sizeof copies - used) continue;
        settings.variables[count++] = memcpy(copies + used, *entry, size);
        used += size;
    }
}

static const char *variable(const char *name) { return environment_find(settings.variables, name); }

/* The follower complains of a value that is neither on nor off. */
static bool is_on(const char *name) {
    static const char *const spellings[] = {SWITCH_ON_SPELLINGS};
    const char *value = variable(name);
    for (size_t i = 0; value && i < sizeof spellings / sizeof *spellings; i++)
        if (strcasecmp(value, spellings[i]) == 0) return true;
    return false;
}

/* `cltrace run` sets CLTRACE_SCAN itself, since a flag may have overruled CLTRACE_FAIL_ON. */
static bool wants_scan(void) {
    const char *classes = settings.run ? NULL : variable(VARIABLE_FAIL_ON);
    return is_on(VARIABLE_SCAN) || (classes && strcasestr(classes, "lost"));
}

static uint64_t find_rank(void) {
    static const char *const names[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const char *value = getenv(names[i]);
        if (value && *value >= '0' && *value <= '9') return strtoull(value, NULL, 10) + 1;
    }
    return 0;
}

/* The program may change its folder, and a list of preloads cannot hold a space or a colon. */
static void note_library(const char *path) {
    settings.library_as_loaded = path;
    if (path[0] == '/' || strpbrk(settings.folder, ": ") ||
        !make_path(settings.library, "%s/%s", settings.folder, path))
        make_path(settings.library, "%s", path);
}

static bool survey(const struct loaded *module, void *passed_self) {
    for (size_t i = 0; settings.startup_modules == 0 && i < module->header_count; i++)
        if (module->headers[i].p_type == PT_INTERP)
            settings.linker = (char *)(module->bias + module->headers[i].p_vaddr);
    settings.startup_modules++;
    if (loaded_is_own(module->low)) {
        *(bool *)passed_self = true;
        note_library(module->path);
    } else if (!*(bool *)passed_self) {
        settings.duplicate |= loaded_symbol(module, "cltrace_api_checkpoint") != NULL;
        settings.is_behind_libc |= loaded_symbol(module, "gnu_get_libc_version") != NULL;
    }
    return false;
}

void settings_load(void) {
    if (!getcwd(settings.folder, sizeof settings.folder)) strcpy(settings.folder, ".");
    settings.first_folder = settings.folder;
    settings.linker = settings.library_as_loaded = "";
    bool passed_self = false;
    loaded_each(survey, &passed_self);
    settings.command_bytes = (size_t)file_slurp("/proc/self/cmdline", settings.command, sizeof settings.command);
    keep_variables();
    settings.run = variable(VARIABLE_RUN);
    settings.trace_dir = variable(VARIABLE_TRACE_DIR);
    settings.temp_dir = variable("TMPDIR=") ? variable("TMPDIR=") : LIBC_TEMP_FOLDER;
    settings.perf_map_folder = variable("DOTNET_PerfMapJitDumpPath=");
    settings.ask_driver = is_on(VARIABLE_ASK_DRIVER);
    settings.release_leaks = is_on(VARIABLE_RELEASE_LEAKS);
    settings.scan = wants_scan();
    settings.stop_on_error = is_on(VARIABLE_STOP_ON_ERROR);
    settings.keep_source = is_on(VARIABLE_KEEP_SOURCE);
    settings.script_frames = !is_on(VARIABLE_NO_SCRIPT_FRAMES);
    settings.is_gate = !settings.run && variable(VARIABLE_EXIT_CODE);
    settings.exit_code = settings.is_gate ? atoi(variable(VARIABLE_EXIT_CODE)) : 0;
    settings.gates_with_files = settings.is_gate && (variable(VARIABLE_SUPPRESSIONS) || variable(VARIABLE_BASELINE));
    settings.rank = find_rank();
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    settings.loaded_ns = (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
    settings.loaded_pid = getpid();
}

/* setenv is avoided: shells define their own, which is not ready before their main. */
void environment_put(char *entry) {
    size_t count = 0, at = SIZE_MAX;
    for (; environ && environ[count]; count++)
        if (at == SIZE_MAX && strncmp(environ[count], entry, strcspn(entry, "=") + 1) == 0) at = count;
    char **list = allocate((count + 2) * sizeof *environ);
    if (!list) return;
    if (count) memcpy(list, environ, count * sizeof *environ);
    list[at == SIZE_MAX ? count : at] = entry;
    environ = list;
}

void environment_append(const char *name, const char *item) {
    const char *others = environment_find(environ, name);
    size_t bytes = strlen(name) + (others ? strlen(others) : 0) + strlen(item) + 2;
    char *entry = allocate(bytes);
    if (!entry) return;
    snprintf(entry, bytes, "%s%s%s%s", name, others ? others : "", others ? ":" : "", item);
    environment_put(entry);
}
