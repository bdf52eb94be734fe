#include "heap.h"

#include <stdlib.h>
#include <string.h>

#include "base.h"
#include "loaded.h"

struct heap_counts { /* struct mallinfo2 */
    size_t others[4], mapped, unused[2], in_arenas, more[2];
};

typedef struct heap_counts counter(void);

static counter *find_counter(void) {
    const char *tunables = getenv("GLIBC_TUNABLES");
    bool has_other_caches = tunables && strstr(tunables, "tcache_") && !strstr(tunables, "tcache_count=0");
    return has_other_caches || loaded_find("malloc") != loaded_find("__libc_malloc") ? NULL : loaded_find("mallinfo2");
}

/* glibc counts the free blocks in a thread's cache as in use. If the program takes and loses a block that the driver
 * has just freed, the count rises only when the driver needs a new one. So the cache is filled before each count. */
static void fill_thread_cache(void) {
    enum { SMALLEST = 24, LARGEST = 1032, STEP = 16, BLOCKS = 24 /* it keeps 7 or 16 of each size */ };
    for (size_t bytes = SMALLEST; bytes <= LARGEST; bytes += STEP) {
        void *volatile blocks[BLOCKS];
        for (int i = 0; i < BLOCKS; i++) blocks[i] = malloc(bytes);
        for (int i = 0; i < BLOCKS; i++) free(blocks[i]);
    }
}

uint64_t heap_in_use(void) {
    static counter *count;
    static bool has_looked;
    if (!PEEK(has_looked)) {
        PUBLISH(count, find_counter());
        PUBLISH(has_looked, true);
    }
    if (!count) return 0;
    fill_thread_cache();
    struct heap_counts heap = count();
    return heap.in_arenas + heap.mapped;
}
