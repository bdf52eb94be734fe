/* Three recursive walks that drop buffers, and a factory of events with a tidy and a careless user. */
#include "case.h"

static cl_context context;

static void walk(int depth) {
    if (depth == 0) {
        clCreateBuffer(context, CL_MEM_READ_WRITE, 16, NULL, NULL); /* leaf */
        return;
    }
    walk(depth - 1);
    walk(depth - 1);
}

/* Only the leftmost leaf is released. */
static cl_mem tree(int depth) {
    if (depth == 0) return clCreateBuffer(context, CL_MEM_READ_WRITE, 16, NULL, NULL);
    cl_mem left = tree(depth - 1);
    tree(depth - 1); /* right */
    return left;
}

/* Every other depth forgets the release. */
static void skip(int depth) {
    cl_mem scratch = clCreateBuffer(context, CL_MEM_READ_WRITE, 16, NULL, NULL); /* scratch */
    if (depth) skip(depth - 1);
    if (depth % 2 == 0) ok(clReleaseMemObject(scratch));
}

static cl_event make_event(void) { return clCreateUserEvent(context, NULL); }
static void tidy(void) { ok(clReleaseEvent(make_event())); }
static void careless(void) { make_event(); /* careless */ }

int main(int argc, char **argv) {
    need(argc == 2);
    context = new_context();
    if (strcmp(argv[1], "walk") == 0) walk(8);
    if (strcmp(argv[1], "skip") == 0) skip(6);
    if (strcmp(argv[1], "tree") == 0) ok(clReleaseMemObject(tree(4)));
    if (strcmp(argv[1], "factory") == 0) {
        for (int i = 0; i < 200; i++) careless(), tidy();
    }
    ok(clReleaseContext(context));
}
