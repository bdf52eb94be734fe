/* Again and again, it retains a context that only a buffer holds. That is right, unless the process dies in the retain.
 * After a pause no file may grow, so recording stops once the ring is full. The argument moves that moment by so many
 * calls. It leaves with no exit handlers, as a process that died would. */
#include "case.h"

#include <sys/resource.h>

int main(int argc, char **argv) {
    need(argc == 2);
    cl_context context = new_context();
    cl_mem holder = new_buffer(context, 1);
    for (int calls = atoi(argv[1]); calls > 0; calls--) ok(clRetainMemObject(holder));
    ok(clReleaseContext(context));

    need(dprintf(1, "%d\n", getpid()) > 0 && getchar() != EOF);
    need(setrlimit(RLIMIT_FSIZE, &(struct rlimit){4096, 4096}) == 0);
    for (int i = 0; i < 10000; i++) {
        ok(clRetainContext(context));
        ok(clRetainContext(context));
        ok(clReleaseContext(context));
        ok(clReleaseContext(context));
    }
    dprintf(1, "done\n");
    _exit(0);
}
