/* Faults that every output must place on the same line. pool_get and pool_put stand for a library. */
#include "case.h"

#include <cltrace.h>
#include <string.h>

static cl_mem pool_get(cl_context context) { return clCreateBuffer(context, 0, 64, NULL, NULL); }
static void pool_put(cl_mem buffer) { clReleaseMemObject(buffer); }

static void tidy(cl_context context) { pool_put(pool_get(context)); }
static void careless(cl_context context) { pool_get(context); /* careless */ }

static void walk(cl_context context, int depth) {
    cl_mem scratch = clCreateBuffer(context, 0, 64, NULL, NULL);
    for (int branch = 0; branch < 2 && depth > 0; branch++) walk(context, depth - 1);
    if (depth % 2 == 0) clReleaseMemObject(scratch);
}

int main(int count, char **words) {
    const char *fault = count > 1 ? words[1] : "";
    cl_context context = new_context();
    if (!strcmp(fault, "recursion")) walk(context, 6);
    if (!strcmp(fault, "careless") || !strcmp(fault, "fixed")) tidy(context);
    if (!strcmp(fault, "careless")) careless(context);
    if (!strcmp(fault, "query")) {
        char text[4096];
        uint64_t mark = cltrace_checkpoint();
        pool_get(context); /* asked about */
        cltrace_leaks_since(mark, text, sizeof text);
        puts(text);
    }
    if (!strcmp(fault, "twice")) {
        cl_mem buffer = pool_get(context);
        pool_put(buffer);
        pool_put(buffer); /* second put */
    }
    return clReleaseContext(context);
}
