#include "child.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "internal/base/checkers.h"
#include "internal/base/environment.h"
#include "internal/base/file.h"
#include "internal/base/settings.h"
#include "internal/base/system.h"
#include "internal/base/variables_gen.h"
#include "internal/journal/complaint.h"
#include "internal/journal/follower.h"
#include "internal/journal/run.h"
#include "sandbox.h"
#include "start.h"

#define PRELOAD "LD_PRELOAD="
#define SANITIZER "ASAN_OPTIONS="

enum { MOST_ADDED = MAX_VARIABLES + 5 };

static const char *value_in(char *const *variables, const char *name) {
    const char *value = environment_find(variables, name);
    return value ? value : "";
}

size_t child_room(char *const *given) {
    start_library();
    run_note_child();
    size_t text_bytes = sizeof PRELOAD + strlen(settings.library) + 1 + strlen(value_in(given, PRELOAD)) +
                        sizeof SANITIZER ASAN_ANY_LINK_ORDER + 1 + strlen(value_in(given, SANITIZER));
    return environment_count(given) + MOST_ADDED + text_bytes / sizeof(char *) + 1;
}

/* Returns where this copy of the library is named in a value of LD_PRELOAD, or NULL. */
static const char *own_item(const char *list) {
    const char *const names[] = {settings.library, settings.library_as_loaded, base_name(settings.library)};
    for (size_t length; *list; list += length + (list[length] != '\0')) {
        length = strcspn(list, ": ");
        for (size_t i = 0; i < sizeof names / sizeof *names; i++)
            if (strlen(names[i]) == length && memcmp(names[i], list, length) == 0) return list;
    }
    return NULL;
}

/* A parent that passes the run's name on has chosen what else to pass, as has one that sets up tracing of its own. */
static bool wants_ours_back(char *const *given) {
    if (!settings.run && !settings.is_gate) return false;
    if (environment_find(given, VARIABLE_RUN) || environment_find(given, RUN_VARIABLE)) return false;
    return !(environment_find(given, VARIABLES_PREFIX) && strstr(value_in(given, PRELOAD), "libcltrace"));
}

/* An environment that is being built: its entries, NULLs for those to come, and then the text of the new ones. */
struct copy {
    char **entries, *text;
};

static struct copy copy_into(char **room, char *const *given) {
    size_t count = environment_count(given);
    for (size_t i = 0; i < count + MOST_ADDED; i++) room[i] = i < count ? given[i] : NULL;
    return (struct copy){room, (char *)(room + count + MOST_ADDED)};
}

static void put_if_missing(struct copy *copy, char *entry) {
    char **slot = environment_slot(copy->entries, entry);
    if (!*slot) *slot = entry;
}

static void put_first_in_list(struct copy *copy, const char *name, const char *item) {
    const char *others = value_in(copy->entries, name);
    char *entry = copy->text;
    copy->text += sprintf(entry, "%s%s%s%s", name, item, *others ? ":" : "", others) + 1;
    *environment_slot(copy->entries, name) = entry;
}

static void add_ours(struct copy *copy) {
    if (!strstr(value_in(copy->entries, PRELOAD), "libcltrace")) put_first_in_list(copy, PRELOAD, settings.library);
    if (settings.run) put_first_in_list(copy, SANITIZER, ASAN_ANY_LINK_ORDER); /* a program may hide our default */
    for (char **entry = run.variables; *entry; entry++) put_if_missing(copy, *entry);
    for (char **entry = settings.variables; *entry; entry++)
        if (starts_with(*entry, VARIABLES_PREFIX)) put_if_missing(copy, *entry);
}

static void take_library_out(struct copy *copy) {
    const char *list = value_in(copy->entries, PRELOAD), *ours = own_item(list), *rest = ours + strcspn(ours, ": ");
    sprintf(copy->text, PRELOAD "%.*s%s", (int)(ours - list), list, rest + (*rest != '\0'));
    *environment_slot(copy->entries, PRELOAD) = copy->text;
}

/* The run must not pass on the word of the processes that could be traced. */
static void complain_of(const char *program) {
    char why[256];
    snprintf(why, sizeof why, "%.150s is linked with OpenCL, but cannot load the library and was not traced", program);
    if (settings.run) complain_to_cli(why);
    else run_note_untraced();
}

char *const *child_environment(const char *program, enum lookup lookup, char *const *given, char **room) {
    if (PEEK(trace.recording)) follower_ring(); /* if this is an exec, nothing else tells it that the trace has ended */
    bool has_library = own_item(value_in(given, PRELOAD)), wants_back = wants_ours_back(given);
    if (settings.duplicate || !settings.library[0] || !(has_library || wants_back)) return given;
    int saved = errno;
    struct loadable child = may_be_sandboxed() ? ORDINARY_PROGRAM : loadable_in(program, lookup);
    bool is_traced = child.loads == LOADS_SURELY || (child.loads == LOADS_PERHAPS && has_library);
    if (!is_traced && child.uses_opencl) complain_of(program);
    errno = saved;
    if (is_traced ? !wants_back : !has_library) return given;
    struct copy copy = copy_into(room, given);
    if (is_traced) add_ours(&copy);
    else take_library_out(&copy);
    return room;
}

/* The change lasts, because another thread may be reading the copy by the time that the shell has started. */
void child_mend_environ(void) {
    size_t bytes = child_room(environ) * sizeof *environ;
    char **room = wants_ours_back(environ) ? allocate(bytes) : NULL;
    if (!room) return;
    if (child_environment("/bin/sh", AS_NAMED, environ, room) == room) environ = room;
    else deallocate(room, bytes);
}
