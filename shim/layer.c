#include "layer.h"

#include <stdlib.h>
#include <string.h>

#include "internal/base/loaded.h"
#include "internal/base/settings.h"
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
    const char *others = getenv("OPENCL_LAYERS"), *slash = strrchr(self.path, '/');
    if (!others || !strstr(others, slash ? slash + 1 : self.path)) environment_append("OPENCL_LAYERS=", self.path);
    const char *list = getenv("OPENCL_LAYERS");
    if (list && strcmp(list, self.path) == 0) list_of_ours_alone = list;
}

EXPORT int32_t clGetLayerInfo(uint32_t what, size_t room, void *value, size_t *size) {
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

/* Each loader knows only one of these two, and drops a layer that lacks it without a word. */
EXPORT int32_t clInitLayer(uint32_t count, void *const *target, uint32_t *count_out, void ***table_out) {
    return init_layer(__builtin_return_address(0), count, target, count_out, table_out);
}

EXPORT int32_t clInitLayerWithProperties(uint32_t count, void *const *target, uint32_t *count_out, void ***table_out,
                                         const void *properties) {
    (void)properties;
    return init_layer(__builtin_return_address(0), count, target, count_out, table_out);
}

/* A loader that calls this is about to unload its drivers, so it is the last chance to speak to them. Its exported
 * functions refuse every call already, and only the table still works. */
EXPORT int32_t clDeinitLayer(void) {
    if (!below) return CL_SUCCESS;
    skip_stop();
    memcpy(loader->functions, below->functions, sizeof loader->functions);
    teardown_driver(LOADER_CLOSING);
    loader->shut_down = below->shut_down = true;
    return CL_SUCCESS;
}
