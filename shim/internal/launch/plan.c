#include "plan.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "../base/file.h"
#include "../base/loaded.h"
#include "launch.h"

/* Goes through a descriptor, because an emulator shows its program another root. */
static bool real_path(const char *path, char *out) {
    if (!path_from(out, settings.folder, path)) return false;
    int fd = file_open(out, O_PATH);
    if (fd < 0) return false;
    char link[32];
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    ssize_t length = readlink(link, out, PATH_MAX - 1);
    if (length > 0) out[length] = '\0';
    file_close(fd);
    return true;
}

static struct loaded linker, library, libc;
static bool is_located;

/* Threads that get here together store the same values. */
void launch_locate(void) {
    if (PEEK(is_located)) return;
    struct loaded found[3];
    /* There is no AT_BASE in a program that was itself started as `ld.so PROGRAM`. */
    uintptr_t in_linker = getauxval(AT_BASE) ? getauxval(AT_BASE) : (uintptr_t)loaded_find("__tls_get_addr");
    if (!loaded_at(in_linker, &found[0]) || !loaded_at((uintptr_t)launch_locate, &found[1]) || !loaded_libc(&found[2]))
        return;
    linker = found[0];
    library = found[1];
    libc = found[2];
    PUBLISH(is_located, true);
}

static bool find_files(struct plan *plan) {
    errno = ENOENT;
    if (!PEEK(is_located)) return false;
    plan->libc_low = libc.low;
    FOR_EACH_HEADER(header, &libc)
        if (header->p_type == PT_LOAD) plan->libc_high = libc.bias + header->p_vaddr + header->p_memsz;
    plan->clone = loaded_symbol(&libc, "clone");
    if (!plan->clone || !real_path(libc.path, plan->linker)) return false;
    /* A dynamic linker works only with its own libc, which the program may have found by a path of its own. */
    *strrchr(plan->linker, '/') = '\0';
    return make_path(plan->library_path, "LD_LIBRARY_PATH=%s", plan->linker) && real_path(linker.path, plan->linker) &&
           real_path(library.path, plan->library);
}

/* The kernel may be unable to run the files of a program under qemu-user, and then the task needs the emulator too.
 * qemu hides its own arguments from /proc/self/cmdline, but a thread's folder shows them, before the program's. */
static void plan_emulation(struct plan *plan) {
    char *text = plan->emulator_text;
    long shown = file_slurp("/proc/self/cmdline", text, sizeof plan->emulator_text);
    long whole = file_slurp("/proc/thread-self/cmdline", text, sizeof plan->emulator_text - 1);
    if (!shown || whole <= shown) return;
    const char **word = plan->emulated_words, **last = word + MAX_WORDS - 2;
    for (char *at = text; at < text + (whole - shown) && word < last; at += strlen(at) + 1) *word++ = at;
    *word++ = "-U";
    *word++ = "LD_PRELOAD";
    memcpy(word, plan->words, sizeof plan->words);
}

bool plan_task(struct plan *plan, const char *const *task) {
    if (!find_files(plan)) return false;
    const char **word = plan->words;
    *word++ = plan->linker;
    *word++ = plan->library;
    /* The words are copied because a forked launcher finds RESET_BY_FORK variables empty. */
    for (char *at = plan->task_text; *task; task++) {
        size_t length = strnlen(*task, PATH_MAX - 1);
        *word++ = memcpy(at, *task, length);
        at += length + 1;
    }
    plan_emulation(plan);
    const char **variable = plan->environment;
    *variable++ = plan->library_path;
    if (plan->awaits_kill) *variable++ = ORPHAN_VARIABLE "=1";
    for (char **kept = settings.variables; *kept; kept++) *variable++ = *kept;
    return true;
}
