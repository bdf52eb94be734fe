/* Taking a position in the ring: one addition to the header's `head` gives all threads' records a single order.
 *
 * An atomic addition is a third of a call's cost on Intel's processors, and a thread that records alone needs none.
 * But it may be anywhere, even stopped, when another thread wants to record. So threads add through a view: a further
 * mapping of the header. One view is open at a time, either to all threads or to one alone. To close it, a private page
 * is moved over it, after which the kernel lets no addition reach the header that way. Nobody waits for anybody.
 *
 * A closed view cannot be used again, because a thread may yet add to it. The last is the header itself, open to all.
 */
#ifndef CLTRACE_VIEWS_H
#define CLTRACE_VIEWS_H

#include "trace.h"

#pragma GCC visibility push(hidden)

/* The `head` of a closed view starts here, far beyond any real position. */
#define VIEW_CLOSED (UINT64_C(1) << 62)

/* The latest view that was opened to this thread alone. It belongs to the thread and not to a call's writer, because a
 * fiber can begin a call on one thread and end it on another. */
struct own_view {
    struct header *view;
    uint32_t first_epoch; /* of its trace, which a forked child's is not; 0 once the view is known to be closed */
};

extern THREAD_LOCAL struct own_view own_view;

#ifdef __x86_64__
/* Reads a field of own_view by hand, since a compiler takes it that a function stays on one thread. */
#define READ_OWN_VIEW(field, into)                                                 \
    __asm__ volatile("movq own_view@gottpoff(%%rip), %q0\n\tmov %%fs:%c1(%q0), %0" \
                     : "=r"(into)                                                  \
                     : "i"(offsetof(struct own_view, field))                       \
                     : "memory")

/* The addition is one instruction, so a signal handler cannot come between its halves. Under an emulator the closing of
 * the view can, and the sum then lands on the page that closed it. */
HOT uint64_t add_plainly(struct header *view, uint64_t length) {
    __asm__ volatile("xadd %0, %1" : "+r"(length), "+m"(view->head) : : "memory");
    return UNLIKELY(!PEEK(view->magic)) && PEEK(view->head) < VIEW_CLOSED ? VIEW_CLOSED : length;
}
#endif

/* Returns the old `head`, which is a position unless it is VIEW_CLOSED or more. */
HOT uint64_t view_add(uint64_t length) {
#ifdef __x86_64__
    uint32_t first_epoch;
    struct header *view;
    READ_OWN_VIEW(first_epoch, first_epoch);
    READ_OWN_VIEW(view, view);
    if (LIKELY(first_epoch == trace.first_epoch)) return add_plainly(view, length);
#endif
    return __atomic_fetch_add(&PEEK(trace.shared_view)->head, length, __ATOMIC_ACQ_REL);
}

/* Maps the views of a new journal. */
void views_map(int fd);

/* Call this when an addition has met a closed view. It closes any that is another thread's alone. If that fails, it
 * gives up on the trace and returns false. */
bool view_join(void);

/* Gives this thread a view of its own if, for long enough, no other has called this. Call it now and then, for
 * whichever thread has got a position. */
void view_consider(uint64_t at);

#pragma GCC visibility pop
#endif
