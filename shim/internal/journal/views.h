/* Taking a place in the ring: one addition to the header's `head` gives all threads' records a single order.
 *
 * An atomic addition is a third of a call's cost on Intel's processors, and a thread that records alone needs none.
 * But it may be anywhere, even stopped, when another thread wants to record. So threads add through a view: a further
 * mapping of the header. One view is open at a time, either to all threads or to one alone. To close it, a blank page
 * is mapped over it, after which the kernel lets no addition reach the header that way. Nobody waits for anybody.
 *
 * A closed view cannot be used again, because a thread may yet add to it. The last is the header itself, open to all.
 */
#ifndef CLTRACE_VIEWS_H
#define CLTRACE_VIEWS_H

#include "trace.h"

#pragma GCC visibility push(hidden)

/* The views that one thread knows of. Either may have been closed since. */
struct viewer {
    struct header *view;
    const struct header *own; /* the last that was open to this thread alone */
};

/* Returns the old `head`, which is a place unless view_missed says otherwise. The plain addition is one instruction,
 * so a signal handler cannot come between its halves. */
HOT uint64_t view_add(const struct viewer *viewer, struct header *view, uint64_t length) {
#ifdef __x86_64__
    if (LIKELY(view == viewer->own)) {
        __asm__ volatile("xadd %0, %1" : "+r"(length), "+m"(view->head) : : "memory");
        return length;
    }
#endif
    (void)viewer;
    return __atomic_fetch_add(&view->head, length, __ATOMIC_ACQ_REL);
}

HOT bool view_is_closed(const struct header *view) { return !PEEK(view->magic); }

/* Whether an addition went to the blank page. That page counts from 0 and gets one addition from each thread. No view
 * is closed until `words_alone` have been recorded, so real places are far higher. */
static inline bool view_missed(const struct header *view, uint64_t at) {
    return view_is_closed(view) && at < PEEK(view->head);
}

/* Maps the views of a new journal. */
void views_map(int fd);

/* Gives a thread the open view, first closing one that is another's alone. If that fails, it gives up on the trace,
 * leaves the thread a closed view and returns false. */
bool view_join(struct viewer *viewer);

/* Gives a thread a view of its own if, for long enough, no other has called this. Call it now and then, for whichever
 * thread has got a place. */
void view_consider(struct viewer *viewer, uint64_t at);

#pragma GCC visibility pop
#endif
