/* Each argument is a test of the library in filters.c. Only test m is at fault itself. */
#include <cltrace.h>

#include "case.h"

void blur(cl_context context);
cl_mem make_mask(cl_context context);

int main(int argc, char **argv) {
    cl_context context = new_context();
    for (int i = 1; i < argc; i++) {
        cltrace_scope_begin(argv[i]);
        if (argv[i][0] == 'a') blur(context);
        if (argv[i][0] == 'b') blur(context);
        if (argv[i][0] == 'm') need(make_mask(context));
        cltrace_scope_end();
    }
    return clReleaseContext(context);
}
