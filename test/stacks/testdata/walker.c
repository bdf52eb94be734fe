/* Built into the walker, to reach what it does not export. */
#include "../base/settings.h"
#include "perf_map.h"

__attribute__((constructor)) static void keep_map_here(void) { settings.perf_map_folder = "."; }

size_t walker_name(uintptr_t address, char *out, size_t room) {
    perf_map_update();
    return perf_map_name(address, out, room);
}
