/* Lists of NAME=VALUE entries that end with NULL. A list may itself be NULL, and a name is given with its "=". */
#ifndef CLTRACE_ENVIRONMENT_H
#define CLTRACE_ENVIRONMENT_H

#include "base.h"

#pragma GCC visibility push(hidden)

bool starts_with(const char *text, const char *prefix);

size_t environment_count(char *const *entries);

/* The value of a variable, or NULL. Empty counts as unset. */
const char *environment_find(char *const *entries, const char *name);

/* Where an entry belongs in a list: in the place of the one with its name, or else of the NULL. */
char **environment_slot(char **entries, const char *entry);

/* Makes an entry, which must last, part of the process's environment. */
void environment_put(char *entry);

/* Adds an item to a variable of the process that is a list with colons. */
void environment_append(const char *name, const char *item);

#pragma GCC visibility pop
#endif
