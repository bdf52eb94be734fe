/* The functions that start a program. Each passes on an environment in which the child is traced if it can be. */
#include <fcntl.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "child.h"
#include "internal/base/next.h"

/* Declares `variables`, the environment to start a program with. It is on the stack, which alone is safe after vfork.
 */
#define VARIABLES_FOR(program, lookup, given) \
    char *room[child_room(given)];            \
    char *const *variables = child_environment(program, lookup, given, room)

EXPORT int execve(const char *path, char *const *words, char *const *given) {
    VARIABLES_FOR(path, AS_NAMED, given);
    return REAL(execve)(path, words, variables);
}

EXPORT int execvpe(const char *name, char *const *words, char *const *given) {
    VARIABLES_FOR(name, ON_PATH, given);
    return REAL(execvpe)(name, words, variables);
}

EXPORT int execv(const char *path, char *const *words) {
    VARIABLES_FOR(path, AS_NAMED, environ);
    return variables == environ ? REAL(execv)(path, words) : REAL(execve)(path, words, variables);
}

EXPORT int execvp(const char *name, char *const *words) {
    VARIABLES_FOR(name, ON_PATH, environ);
    return variables == environ ? REAL(execvp)(name, words) : REAL(execvpe)(name, words, variables);
}

EXPORT int fexecve(int fd, char *const *words, char *const *given) {
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    VARIABLES_FOR(path, AS_NAMED, given);
    return REAL(fexecve)(fd, words, variables);
}

/* Only newer C libraries have this one. */
EXPORT int execveat(int folder, const char *name, char *const *words, char *const *given, int flags) {
    char path[PATH_MAX];
    if (name[0] == '/' || folder == AT_FDCWD) snprintf(path, sizeof path, "%s", name);
    else snprintf(path, sizeof path, "/proc/self/fd/%d%s%s", folder, name[0] ? "/" : "", name);
    VARIABLES_FOR(path, AS_NAMED, given);
    return (int)syscall(SYS_execveat, folder, name, words, variables, flags);
}

EXPORT int posix_spawn(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,
                       const posix_spawnattr_t *attributes, char *const *words, char *const *given) {
    VARIABLES_FOR(path, AS_NAMED, given);
    return REAL(posix_spawn)(pid, path, actions, attributes, words, variables);
}

EXPORT int posix_spawnp(pid_t *pid, const char *name, const posix_spawn_file_actions_t *actions,
                        const posix_spawnattr_t *attributes, char *const *words, char *const *given) {
    VARIABLES_FOR(name, ON_PATH, given);
    return REAL(posix_spawnp)(pid, name, actions, attributes, words, variables);
}

EXPORT int system(const char *command) {
    child_mend_environ();
    return REAL(system)(command);
}

EXPORT FILE *popen(const char *command, const char *mode) {
    child_mend_environ();
    return REAL(popen)(command, mode);
}

/* The first word is volatile because libc declares that it is never NULL, and yet accepts that. */
static size_t count_words(const char *volatile word, va_list rest) {
    va_list copy;
    va_copy(copy, rest);
    size_t count = 0;
    for (; word; word = va_arg(copy, char *)) count++;
    va_end(copy);
    return count;
}

/* Declares `words`: a function's arguments from `first` up to the NULL. `rest` has what follows that. */
#define WORDS_FROM(first)                      \
    va_list rest;                              \
    va_start(rest, first);                     \
    char *words[count_words(first, rest) + 1]; \
    words[0] = (char *)first;                  \
    for (size_t i = 1; i < sizeof words / sizeof *words; i++) words[i] = va_arg(rest, char *)

EXPORT int execl(const char *path, const char *first, ...) {
    WORDS_FROM(first);
    va_end(rest);
    return execv(path, words);
}

EXPORT int execlp(const char *name, const char *first, ...) {
    WORDS_FROM(first);
    va_end(rest);
    return execvp(name, words);
}

EXPORT int execle(const char *path, const char *first, ...) {
    WORDS_FROM(first);
    char *const *given = va_arg(rest, char *const *);
    va_end(rest);
    return execve(path, words, given);
}
