#include "views.h"

#include <errno.h>
#include <sys/mman.h>

#include "../base/checkers.h"
#include "../base/lock.h"
#include "../base/system.h"

/* Those with an odd number are for one thread alone. */
enum { MOST_VIEWS = 8 };

/* How many words a thread must record alone before each of those is opened. They rise, so that a program which keeps
 * breaking in does not use them all up at its start. */
static const uint64_t words_alone[] = {1 << 14, 1 << 18, 1 << 22, 1 << 26};
_Static_assert(MOST_VIEWS / 2 <= sizeof words_alone / sizeof *words_alone, "each view for one thread needs a number");

RESET_BY_FORK static struct lock view_lock;
RESET_BY_FORK static struct header *views[MOST_VIEWS + 1];
RESET_BY_FORK static int open_view;

/* The thread that has been the only one to come to view_consider, and since which place. */
RESET_BY_FORK static const struct viewer *leader;
RESET_BY_FORK static uint64_t leading_since;

/* Only x86-64 has the plain addition, and Valgrind's thread checkers would take it for a race. */
static bool has_use_for_views(void) {
#ifdef __x86_64__
    return !valgrind_may_run;
#else
    return false;
#endif
}

void views_map(int fd) {
    int count = 0;
    for (; count < MOST_VIEWS && has_use_for_views(); count++) {
        views[count] = mmap(NULL, sizeof(struct header), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
        if (views[count] == MAP_FAILED) break;
        madvise(views[count], sizeof(struct header), MADV_DONTFORK);
    }
    if (count % 2) munmap(views[--count], sizeof(struct header)); /* the last must be open to all */
    views[count] = trace.header;
}

static bool open_next(void) {
    if (!make_blank(views[open_view], sizeof(struct header))) return false;
    open_view++;
    return true;
}

bool view_join(struct viewer *viewer) {
    int saved = errno;
    lock(&view_lock);
    bool has_joined = open_view % 2 == 0 || viewer->own == views[open_view] || open_next();
    viewer->view = views[has_joined ? open_view : open_view - 1];
    unlock(&view_lock);
    if (!has_joined) trace_lose(LOST_MEMORY, errno);
    errno = saved;
    return has_joined;
}

void view_consider(struct viewer *viewer, uint64_t at) {
    if (viewer->view == viewer->own || viewer->view == trace.header) return;
    int saved = errno;
    lock(&view_lock);
    if (leader != viewer || viewer->view != views[open_view]) {
        leader = viewer;
        leading_since = at;
    } else if (at >= leading_since + words_alone[open_view / 2] && open_next()) {
        viewer->own = viewer->view = views[open_view];
        leader = NULL;
    }
    unlock(&view_lock);
    errno = saved;
}
