/* Tables of handles in each sort of block that malloc makes, side by side. Those with buffers of 2 bytes are dropped. */
#include "case.h"

#include <gnu/libc-version.h>

enum { SORTS = 3 };

cl_context context;
cl_mem *kept[2][SORTS];

static cl_mem *new_table(int sort, size_t buffer_bytes) {
    cl_mem *table = sort == 0 ? malloc(64) : sort == 1 ? malloc(40 << 20) : aligned_alloc(1 << 16, 40 << 20);
    if (buffer_bytes == 1) table[5] = clCreateBuffer(context, 0, 1, NULL, NULL);
    else if (sort == 0) table[5] = clCreateBuffer(context, 0, 2, NULL, NULL);
    else if (sort == 1) table[5] = clCreateBuffer(context, CL_MEM_READ_ONLY, 2, NULL, NULL);
    else table[5] = clCreateBuffer(context, CL_MEM_WRITE_ONLY, 2, NULL, NULL);
    return table;
}

static void *fill(void *tables) {
    for (int sort = 0; sort < SORTS; sort++) {
        ((cl_mem **)tables)[sort] = new_table(sort, 1);
        cl_mem *volatile dropped = new_table(sort, 2);
        dropped = NULL;
        (void)dropped;
    }
    return NULL;
}

int main(void) {
    puts(gnu_get_libc_version());
    context = new_context();
    fill(kept[0]);
    pthread_t thread;
    need(pthread_create(&thread, NULL, fill, kept[1]) == 0 && pthread_join(thread, NULL) == 0);
}
