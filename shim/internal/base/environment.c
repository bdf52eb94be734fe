#include "environment.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "system.h"

bool starts_with(const char *text, const char *prefix) { return strncmp(text, prefix, strlen(prefix)) == 0; }

size_t environment_count(char *const *entries) {
    size_t count = 0;
    while (entries && entries[count]) count++;
    return count;
}

const char *environment_find(char *const *entries, const char *name) {
    for (; entries && *entries; entries++)
        if (starts_with(*entries, name) && (*entries)[strlen(name)]) return *entries + strlen(name);
    return NULL;
}

char **environment_slot(char **entries, const char *entry) {
    while (*entries && strncmp(*entries, entry, strcspn(entry, "=") + 1) != 0) entries++;
    return entries;
}

/* setenv is avoided: shells define their own, which is not ready before their main. */
void environment_put(char *entry) {
    size_t count = environment_count(environ);
    char **list = allocate((count + 2) * sizeof *environ);
    if (!list) return;
    if (count) memcpy(list, environ, count * sizeof *environ);
    *environment_slot(list, entry) = entry;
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
