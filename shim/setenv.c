/* pytest announces each test in a variable. Reading the environment in an OpenCL call would race with a thread that is
 * changing it, so the functions that change it tell us instead. */
#include <stdlib.h>
#include <string.h>

#include "internal/base/next.h"
#include "internal/scope/scope.h"
#include "start.h"

static void announce(const char *value) {
    start_library();
    scope_set_pytest(value);
}

EXPORT int setenv(const char *name, const char *value, int overwrite) {
    int result = REAL(setenv)(name, value, overwrite);
    if (result == 0 && overwrite && strcmp(name, PYTEST_VARIABLE) == 0) announce(value);
    return result;
}

EXPORT int unsetenv(const char *name) {
    int result = REAL(unsetenv)(name);
    if (result == 0 && strcmp(name, PYTEST_VARIABLE) == 0) announce(NULL);
    return result;
}

/* Python used this one up to 3.8. */
EXPORT int putenv(char *entry) {
    static const char prefix[] = PYTEST_VARIABLE "=";
    int result = REAL(putenv)(entry);
    if (result == 0 && strncmp(entry, prefix, sizeof prefix - 1) == 0) announce(entry + sizeof prefix - 1);
    return result;
}
