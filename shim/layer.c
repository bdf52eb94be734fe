#include "layer.h"

#include <stdlib.h>
#include <string.h>

#include "internal/base/environment.h"
#include "internal/base/file.h"
#include "internal/base/loaded.h"
#include "internal/base/system.h"
#include "internal/call/routes.h"
#include "internal/call/skip.h"
#include "internal/call/teardown.h"
#include "start.h"

enum { CL_SUCCESS = 0, CL_OUT_OF_HOST_MEMORY = -6, CL_INVALID_VALUE = -30 };
enum { CL_LAYER_API_VERSION = 0x4240, CL_LAYER_NAME = 0x4241, CL_LAYER_API_VERSION_100 = 100 };

/* The latest loader to start us: its exported functions, and the table that lies below us. */
static struct provider *loader, *below;

/* The value of OPENCL_LAYERS at the start, if it names ours alone. Its text can't be read later: ocl-icd cuts it up. */
static const char *list_of_ours_alone;

/* The last layer named is the first one called. */
void layer_enlist(void) {
    struct loaded self;
    if (!loaded_at((uintptr_t)layer_enlist, &self)) return;
    const char *others = getenv("OPENCL_LAYERS");
    if (!others || !strstr(others, base_name(self.path))) environment_append("OPENCL_LAYERS=", self.path);
    const char *list = getenv("OPENCL_LAYERS");
    if (list && strcmp(list, self.path) == 0) list_of_ours_alone = list;
}

static int32_t get_info(uint32_t what, size_t room, void *value, size_t *size) {
    static const uint32_t version = CL_LAYER_API_VERSION_100;
    static const char name[] = "cltrace";
    if (what != CL_LAYER_API_VERSION && what != CL_LAYER_NAME) return CL_INVALID_VALUE;
    size_t needed = what == CL_LAYER_NAME ? sizeof name : sizeof version;
    if (value && room < needed) return CL_INVALID_VALUE;
    if (value) memcpy(value, what == CL_LAYER_NAME ? (const void *)name : &version, needed);
    if (size) *size = needed;
    return CL_SUCCESS;
}

static int32_t init_layer(const void *caller, uint32_t count, void *const *target, uint32_t *count_out,
                          void ***table_out) {
    if (!target || !count_out || !table_out) return CL_INVALID_VALUE;
    start_library();
    void **table = allocate((count + 1) * sizeof *table);
    if (!table) return CL_OUT_OF_HOST_MEMORY;
    loader = provider_of(caller);
    below = provider_of_table(target, count);
    providers_pin(); /* as a layer alone, we would not see the loader being closed */
    for (const struct row *row = rows; row < rows + CALL_TOTAL; row++)
        if (row->handler && row->slot >= 0 && (uint32_t)row->slot < count)
            table[row->slot] = route_wrap(row, target[row->slot], below, 0, WAY_LAYER);
    if (list_of_ours_alone && getenv("OPENCL_LAYERS") == list_of_ours_alone) skip_allow(loader);
    *count_out = count;
    *table_out = table;
    return CL_SUCCESS;
}

static int32_t init_for_caller(uint32_t count, void *const *target, uint32_t *count_out, void ***table_out) {
    return init_layer(__builtin_return_address(0), count, target, count_out, table_out);
}

/* A loader that calls this is about to unload its drivers, so it is the last chance to speak to them. Its exported
 * functions refuse every call already, and only the table still works. */
static int32_t deinit_layer(void) {
    if (!below) return CL_SUCCESS;
    skip_stop();
    memcpy(loader->functions, below->functions, sizeof loader->functions);
    teardown_driver(LOADER_CLOSING);
    loader->shut_down = below->shut_down = true;
    return CL_SUCCESS;
}

/* Every layer has functions with the four names below, and one of them often calls another. The dynamic linker binds
 * that call to a preloaded library, so our exports must pass it back. Its return address does not tell it from the
 * loader's call, because it may be a jump. So a loader that asks through our dlsym is given functions that are not
 * exported, and after that whatever reaches an export is another layer's. */
static bool exports_are_bypassed;

static const struct {
    const char *name;
    void *function;
} entries[] = {
    {"clGetLayerInfo", get_info},
    {"clInitLayer", init_for_caller},
    {"clInitLayerWithProperties", init_for_caller}, /* we need none of the properties */
    {"clDeinitLayer", deinit_layer},
};

void *layer_entry(const char *name) {
    for (size_t i = 0; i < sizeof entries / sizeof *entries; i++)
        if (strcmp(name, entries[i].name) == 0) return entries[i].function;
    return NULL;
}

void *layer_for_loader(const char *name, void *found) {
    PUBLISH(exports_are_bypassed, true);
    return loaded_is_own((uintptr_t)found) ? layer_entry(name) : found;
}

struct search {
    const char *name;
    uintptr_t caller;
    void *found;
};

/* If the caller is no such layer, the last one loaded is the one that the loader is starting. */
static bool note_layer_that_calls_itself(const struct loaded *module, void *data) {
    struct search *search = data;
    void *function = loaded_is_own(module->low) ? NULL : loaded_symbol(module, search->name);
    if (!function || !loaded_imports(module, search->name)) return false;
    search->found = function;
    return loaded_segment(module, search->caller);
}

/* The function of another layer that a call to one of our exports was meant for, or NULL. */
static void *meant_function(const char *name, const void *caller) {
    struct search search = {name, (uintptr_t)caller, NULL};
    return loaded_each(note_layer_that_calls_itself, &search) || PEEK(exports_are_bypassed) ? search.found : NULL;
}

#define PASS_BACK(name, ...)                                                      \
    __typeof__(name) *meant = meant_function(#name, __builtin_return_address(0)); \
    if (meant) return meant(__VA_ARGS__)

EXPORT int32_t clGetLayerInfo(uint32_t what, size_t room, void *value, size_t *size) {
    PASS_BACK(clGetLayerInfo, what, room, value, size);
    return get_info(what, room, value, size);
}

/* Each loader knows only one of these two, and drops a layer that lacks it without a word. */
EXPORT int32_t clInitLayer(uint32_t count, void *const *target, uint32_t *count_out, void ***table_out) {
    PASS_BACK(clInitLayer, count, target, count_out, table_out);
    return init_layer(__builtin_return_address(0), count, target, count_out, table_out);
}

EXPORT int32_t clInitLayerWithProperties(uint32_t count, void *const *target, uint32_t *count_out, void ***table_out,
                                         const void *properties) {
    PASS_BACK(clInitLayerWithProperties, count, target, count_out, table_out, properties);
    return init_layer(__builtin_return_address(0), count, target, count_out, table_out);
}

EXPORT int32_t clDeinitLayer(void) {
    PASS_BACK(clDeinitLayer);
    return deinit_layer();
}
