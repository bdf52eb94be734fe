#include "thread.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>

#include "../base/checkers.h"
#include "../base/lock.h"
#include "../base/system.h"
#include "../journal/slots.h"

THREAD_LOCAL struct thread *this_thread;

RESET_BY_FORK static struct lock thread_lock;
RESET_BY_FORK static struct thread *spare_threads;

static pthread_key_t ending;
static bool has_key;

static void retire(void *unused) {
    (void)unused;
    struct thread *thread = this_thread;
    this_thread = NULL;
    if (!thread || !writer_has_slot(&thread->writer)) return;
    journal_append(&thread->writer, RECORD_THREAD_END, FIELDS(thread_end, thread->writer.id));
    writer_retire(&thread->writer);
    if (thread->finding) return; /* it ended in a signal handler, and its state may be half changed */
    checkers_hand_over(thread);
    lock(&thread_lock);
    thread->next_spare = spare_threads;
    spare_threads = thread;
    unlock(&thread_lock);
}

static struct thread *adopt(void) {
    lock(&thread_lock);
    if (!has_key) has_key = pthread_key_create(&ending, retire) == 0;
    struct thread *thread = spare_threads;
    if (thread) {
        spare_threads = thread->next_spare;
    } else if ((thread = allocate(sizeof *thread))) {
        checkers_holds_pointers(thread, offsetof(struct thread, walk));
    }
    unlock(&thread_lock);
    if (!thread) return NULL;
    checkers_take_over(thread);
    writer_adopt(&thread->writer);
    thread->cache.bounds = (struct stack_bounds){0};
    if (thread->for_handlers) thread->for_handlers->epoch = 0;
    if (has_key) pthread_setspecific(ending, thread);
    return thread;
}

static void start_epoch(struct thread *thread, uint32_t epoch) {
    cache_clear(&thread->cache);
    thread->epoch = epoch;
}

struct thread *thread_prepare(void) {
    if (PEEK(trace.phase) == PHASE_STOPPED) return NULL;
    int saved = errno;
    trace_open();
    uint64_t mask = signals_block();
    uint32_t epoch = PEEK(trace.epoch);
    struct thread *thread = NULL;
    if (epoch) {
        thread = this_thread && writer_has_slot(&this_thread->writer) ? this_thread : adopt();
        if (!thread) trace_lose(LOST_MEMORY, errno);
        else if (!thread->finding) start_epoch(thread, epoch);
        this_thread = thread;
    }
    signals_restore(mask);
    errno = saved;
    return thread;
}

struct thread *thread_for_handler(struct thread *thread) {
    if (!thread->for_handlers && !(thread->for_handlers = allocate(sizeof *thread))) return NULL;
    struct thread *second = thread->for_handlers;
    uint32_t epoch = PEEK(trace.epoch);
    if (second->epoch != epoch) {
        start_epoch(second, epoch);
        second->cache.bounds = (struct stack_bounds){0};
    }
    second->writer = thread->writer;
    return second;
}

/* A handler runs below the call that it interrupts, unless it has a stack of its own. */
bool thread_recover(struct thread *thread, struct thread *second, uintptr_t sp) {
    stack_t signal_stack;
    if (sp < thread->finding || !readable_is_own_stack(sp, &second->cache.bounds) ||
        !readable_is_own_stack(thread->finding, &second->cache.bounds))
        return false;
    if (sigaltstack(NULL, &signal_stack) != 0 || signal_stack.ss_flags & SS_ONSTACK) return false;
    /* What these point to may be half changed, so it is not even freed. */
    memset(&thread->cache, 0, sizeof thread->cache);
    thread->python.cache = thread->java.cache = NULL;
    thread->finding = 0;
    return true;
}
