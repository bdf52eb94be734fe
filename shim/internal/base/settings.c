#include "settings.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "environment.h"
#include "file.h"
#include "libc.h"
#include "loaded.h"
#include "system.h"
#include "variables_gen.h"

struct settings settings;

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
    if (strpbrk(settings.folder, ": ") || !path_from(settings.library, settings.folder, path))
        make_path(settings.library, "%s", path);
}

static bool survey(const struct loaded *module, void *passed_self) {
    const ElfW(Phdr) *interpreter = loaded_header(module, PT_INTERP);
    if (settings.startup_modules++ == 0 && interpreter) settings.linker = (char *)(module->bias + interpreter->p_vaddr);
    if (loaded_is_own(module->low)) {
        *(bool *)passed_self = true;
        note_library(module->path);
    } else if (!*(bool *)passed_self) {
        settings.duplicate |= loaded_symbol(module, "cltrace_api_checkpoint") != NULL;
        settings.is_behind_libc |= loaded_is_glibc(module);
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
    settings.loaded_ns = date_ns();
    settings.loaded_pid = getpid();
}
