/* Programs that load OpenCL at run time. dlsym and dlvsym themselves are in dlsym_entry.S. */
#include <dlfcn.h>
#include <errno.h>

#include "internal/base/next.h"
#include "internal/call/enter.h"
#include "internal/stack/modules.h"
#include "layer.h"
#include "start.h"

typedef void *lookup_function(void *handle, const char *name, const char *version);

static lookup_function *real_lookup(const char *version) {
    static void *plain, *versioned;
    void *found = version ? next_function(&versioned, "dlvsym") : NULL; /* musl has none */
    return found ? found : next_function(&plain, "dlsym");
}

/* What a search of the default scope would find if our own exports were not in it. */
static void *find_past_us(const struct loaded *caller, const char *name, const char *version) {
    void *found = real_lookup(version)(RTLD_NEXT, name, version);
    if (!found && caller->headers && (found = loaded_find_for(caller, name))) dlerror();
    return found;
}

/* Returns the real function, for the stub to jump to, or else NULL with the answer. */
__attribute__((visibility("hidden"))) lookup_function *
dlsym_intercept(void *handle, const char *name, const char *version, uintptr_t return_address, void **answer) {
    lookup_function *lookup = real_lookup(version);
    if (!name || !name_matters(name)) return lookup;

    if (layer_entry(name) && handle != RTLD_NEXT && handle != RTLD_DEFAULT) {
        void *found = lookup(handle, name, version);
        *answer = found ? layer_for_loader(name, found) : NULL;
        return NULL;
    }

    /* A loader that is finding its drivers, or an interposer that is finding its next, is not the program. */
    struct loaded caller;
    if (loaded_at(return_address, &caller) &&
        (module_is_loader(&caller) || (handle == RTLD_NEXT && loaded_symbol(&caller, name))))
        return lookup;

    int saved = errno;
    start_library();
    void *real = handle == RTLD_NEXT ? NULL : lookup(handle, name, version);
    bool scope_matters = handle == RTLD_NEXT || handle == RTLD_DEFAULT;
    if (real ? loaded_is_own((uintptr_t)real) : scope_matters) real = find_past_us(&caller, name, version);
    *answer = real ? wrap_by_name(name, real, NULL, 0) : NULL;
    errno = saved;
    /* A name that we don't export fails in the same way for the caller, and dlerror then names the right module. */
    return real || row_named(name) ? NULL : lookup;
}

EXPORT int dlclose(void *handle) {
    providers_pin();
    uint64_t before = loaded_tally().unloads;
    int result = REAL(dlclose)(handle);
    if (loaded_tally().unloads != before) {
        routes_forget_callers();
        stacks_forget();
    }
    return result;
}
