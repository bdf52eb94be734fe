#include "views.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../base/checkers.h"
#include "../base/lock.h"

/* Those with an odd number are for one thread alone. */
enum { MOST_VIEWS = 8 };

/* How many words a thread must record alone before each of those is opened. They rise, so that a program which keeps
 * breaking in does not use them all up at its start. */
static const uint64_t words_alone[] = {1 << 14, 1 << 18, 1 << 22, 1 << 26};
_Static_assert(MOST_VIEWS / 2 <= sizeof words_alone / sizeof *words_alone, "each view for one thread needs a number");

THREAD_LOCAL struct own_view own_view;

RESET_BY_FORK static struct lock view_lock;
RESET_BY_FORK static struct header *views[MOST_VIEWS + 1];
RESET_BY_FORK static int open_view;

/* The page that will close each view. They are mapped at the start, since there may be no room for them later. */
RESET_BY_FORK static struct header *covers[MOST_VIEWS];

/* The thread that alone has come to view_consider, as its own_view's address, and since which position. */
RESET_BY_FORK static const void *leader;
RESET_BY_FORK static uint64_t leading_since;

/* Only x86-64 has the plain addition, and Valgrind's thread checkers would take it for a race. */
static bool has_use_for_views(void) {
#ifdef __x86_64__
    return !valgrind_may_run;
#else
    return false;
#endif
}

static bool map_view(int number, int fd) {
    const size_t bytes = sizeof(struct header);
    views[number] = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (views[number] == MAP_FAILED) return false;
    madvise(views[number], bytes, MADV_DONTFORK);
    covers[number] = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return covers[number] != MAP_FAILED;
}

void views_map(int fd) {
    int count = 0;
    while (count < MOST_VIEWS && has_use_for_views() && map_view(count, fd)) count++;
    views[count - count % 2] = trace.header; /* the last must be open to all */
    trace.shared_view = views[0];
}

/* Not the C library's mremap, which UCX 1.13 replaces with one that loses the destination. */
static bool move_page(struct header *from, struct header *to) {
    return syscall(SYS_mremap, from, sizeof *from, sizeof *to, (long)(MREMAP_MAYMOVE | MREMAP_FIXED), to) == (long)to;
}

static bool open_next(void) {
    covers[open_view]->head = VIEW_CLOSED;
    if (!move_page(covers[open_view], views[open_view])) return false;
    open_view++;
    if (open_view % 2) own_view = (struct own_view){views[open_view], trace.first_epoch};
    else PUBLISH(trace.shared_view, views[open_view]);
    return true;
}

static bool has_own_view(void) { return own_view.first_epoch == trace.first_epoch; }

bool view_join(void) {
    int saved = errno;
    lock(&view_lock);
    /* Its own is the open one if a signal handler has just been given it. */
    if (own_view.view != views[open_view]) own_view.first_epoch = 0;
    bool has_joined = open_view % 2 == 0 || has_own_view() || open_next();
    unlock(&view_lock);
    if (!has_joined) trace_lose(LOST_MEMORY, errno);
    errno = saved;
    return has_joined;
}

void view_consider(uint64_t at) {
    if (has_own_view() || PEEK(trace.shared_view) == trace.header) return;
    int saved = errno;
    lock(&view_lock);
    if (leader != &own_view || open_view % 2 || views[open_view] == trace.header) {
        leader = &own_view;
        leading_since = at;
    } else if (at >= leading_since + words_alone[open_view / 2] && open_next()) {
        leader = NULL;
    }
    unlock(&view_lock);
    errno = saved;
}
