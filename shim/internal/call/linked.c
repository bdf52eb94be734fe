/* Which function an exported symbol stands in for: the one that the dynamic linker would have chosen without us. */
#include <errno.h>
#include <string.h>

#include "../base/intern.h"
#include "../base/lock.h"
#include "../base/settings.h"
#include "../stack/modules.h"
#include "enter.h"

const struct route *linked_routes[CALL_TOTAL];

/* The routes of the other symbols, by return address. */
RESET_BY_FORK static struct intern by_caller;
RESET_BY_FORK static struct lock caller_lock;

struct search {
    const char *name;
    uintptr_t after; /* an address in the module after which to look */
    bool passed;
    size_t index;
    void *found;
};

static bool provides(const struct loaded *module, void *data) {
    struct search *search = data;
    search->index++;
    if (!search->passed) {
        search->passed = loaded_segment(module, search->after) != NULL;
        return false;
    }
    return (search->found = loaded_symbol(module, search->name));
}

static const struct route *route_to(const struct row *row, void *real, struct route *spare) {
    *spare = (struct route){.real = real, .next = real, .row = row, .provider = provider_of(real), .way = WAY_LINKED};
    const struct route *route = route_for(*spare);
    return route ? route : spare;
}

/* A library that was loaded later may be private to the plugin that needs it, and another plugin may bring its own. */
static const struct route *resolve(const struct row *row, uintptr_t caller, struct route *spare) {
    struct search any = {.name = row->name, .after = (uintptr_t)rows};
    if (loaded_each(provides, &any) && any.index <= settings.startup_modules) {
        const struct route *route = route_to(row, any.found, spare);
        if (route != spare) PUBLISH(linked_routes[row->id], route);
        return route;
    }
    /* The program itself comes before us, so its own definition is an interposer that has called on to ours. */
    struct loaded module;
    void *own = loaded_at(caller, &module) && module.path[0] ? loaded_find_for(&module, row->name) : NULL;
    return route_to(row, own ? own : any.found, spare);
}

const struct route *route_by_caller(const struct row *row, uintptr_t caller) {
    uint32_t known = intern_find(&by_caller, key_exact(caller, row->id));
    return known ? &routes[known - 1] : NULL;
}

const struct route *route_linked(const struct row *row, uintptr_t caller, struct route *spare) {
    int saved = errno;
    const struct route *route = resolve(row, caller, spare);
    if (route->real && route != spare) {
        lock(&caller_lock);
        intern_put(&by_caller, key_exact(caller, row->id), (uint32_t)(route - routes) + 1);
        unlock(&caller_lock);
    }
    errno = saved;
    return route;
}

void routes_forget_callers(void) {
    lock(&caller_lock);
    intern_clear(&by_caller);
    unlock(&caller_lock);
}

/* Only a module that leaves its own function to the dynamic linker can have been given ours instead. */
static bool lost_own_function(const struct loaded *module, void *data) {
    struct search *search = data;
    if (loaded_is_own(module->low) || module_is_loader(module)) return false;
    search->found = loaded_symbol(module, search->name);
    return search->found && (uintptr_t)search->found != search->after && loaded_imports(module, search->name);
}

/* Whether the code at a return address only passes on the call that the token names: ours, a loader's or a layer's. */
static bool is_passing_on(const struct row *row, uintptr_t caller) {
    struct loaded module;
    return !loaded_at(caller, &module) || loaded_segment(&module, (uintptr_t)token.route->real) ||
           loaded_symbol(&module, row->name) || loaded_symbol(&module, "clGetLayerInfo");
}

const struct route *route_beyond(const struct route *route, uintptr_t caller, struct route *spare) {
    struct search driver = {.name = route->row->name, .after = (uintptr_t)route->real};
    if (route->way != WAY_LINKED || !is_passing_on(route->row, caller)) return NULL;
    return loaded_each(lost_own_function, &driver) ? route_to(route->row, driver.found, spare) : NULL;
}

/* A callback that ends in an OpenCL call returns straight to the driver too, but the driver called it by pointer. */
static bool follows_direct_call(uintptr_t address) {
#if defined(__x86_64__)
    const unsigned char *code = (const unsigned char *)address;
    return code[-5] == 0xe8 || (code[-6] == 0xff && code[-5] == 0x15);
#else
    uint32_t instruction;
    memcpy(&instruction, (const char *)address - sizeof instruction, sizeof instruction);
    return instruction >> 26 == 0x25; /* bl */
#endif
}

/* A plugin with a stub library built in defines OpenCL's names too, but it must look up the real ones. */
static bool is_driver(const struct loaded *module) {
    if (!module->path[0]) return false; /* the program */
    return loaded_symbol(module, "clIcdGetPlatformIDsKHR") ||
           (loaded_symbol(module, "clGetPlatformIDs") && !loaded_imports(module, "dlsym"));
}

bool is_drivers_own_call(const void *context, uintptr_t caller) {
    const struct route *route = context;
    /* A function that ends in a jump to its newer form leaves our own return address. */
    if (loaded_is_own(caller)) return token.route && token.route->row->operation == route->row->operation;
    struct loaded module;
    return route->way == WAY_LINKED && loaded_at(caller, &module) && is_driver(&module) &&
           loaded_imports(&module, route->row->name) && follows_direct_call(caller);
}
