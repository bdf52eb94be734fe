/* Functions that the program asks for by name: extension pointers, and the names that dlsym passes on. */
#include <errno.h>
#include <string.h>

#include "enter.h"
#include "loaded.h"

/* We can't know who owns what this returns. But its address may be that of a dead object, whose record must go, or
 * the program's release would pass for an over-release. */
static word on_stranger(struct call *call) {
    word result = forward(call);
    struct thread *thread = recording_thread();
    if (thread && result) journal_append(thread, RECORD_UNOWNED, FIELDS(unowned, result));
    return result;
}

static const struct row stranger = {.name = "", .handler = on_stranger, .arity = MAX_ARITY};

static bool sounds_like_creator(const char *name) {
    return !strncmp(name, "clCreate", 8) || !strncmp(name, "clImport", 8) || !strncmp(name, "clClone", 7) ||
           (strstr(name, "Alloc") && strncmp(name, "clGet", 5) != 0);
}

void *wrap_by_name(const char *name, void *real, struct provider *provider, word platform) {
    if (loaded_is_own((uintptr_t)real)) return real;
    const struct row *row = row_named(name);
    if (row ? !row->handler : !sounds_like_creator(name)) return real;
    if (!provider) provider = provider_of(real);
    if (!row) {
        /* Other libraries have names like these too; only an OpenCL library's are OpenCL's. */
        if (!provider->functions[CALL_clGetPlatformIDs] && !provider->functions[CALL_clGetExtensionFunctionAddress]) return real;
        struct thread *thread = recording_thread();
        size_t bytes = strnlen(name, 256);
        if (thread) journal_append_long(thread, RECORD_STRANGER, FIELDS(stranger, bytes), name, bytes, NULL, 0);
        row = &stranger;
    }
    return route_wrap(row, real, provider, platform, WAY_POINTER);
}

word on_lookup(struct call *call) {
    void *real = (void *)forward(call);
    if (!real || !ARG(call, NAME)) return (word)real;
    int saved = errno;
    void *wrapped = wrap_by_name((const char *)ARG(call, NAME), real, call->route->provider, ARG(call, PLATFORM));
    errno = saved;
    return (word)wrapped;
}
