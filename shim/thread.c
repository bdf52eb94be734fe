#include "thread.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "trace.h"

THREAD_LOCAL struct thread *this_thread;

static pthread_key_t ending;
static bool has_key;

/* A thread that forked carries its parent's state, which points into the parent's journal. */
static bool is_ours(const struct thread *thread) { return process.first_epoch && thread->epoch >= process.first_epoch; }

static void retire(void *unused) {
    (void)unused;
    struct thread *thread = this_thread;
    this_thread = NULL;
    if (!thread || !is_ours(thread)) return;
    lock(&process.thread_lock);
    thread->next_spare = process.spare_threads;
    process.spare_threads = thread;
    unlock(&process.thread_lock);
}

static struct thread *adopt(void) {
    lock(&process.thread_lock);
    if (!has_key) has_key = pthread_key_create(&ending, retire) == 0;
    struct thread *thread = process.spare_threads;
    if (thread) {
        process.spare_threads = thread->next_spare;
    } else if ((thread = allocate(sizeof *thread))) {
        struct slot *slots = (struct slot *)((uint64_t *)process.header + TRACE_SLOTS_AT);
        thread->slot = &slots[process.thread_count++ % TRACE_SLOT_COUNT];
    }
    unlock(&process.thread_lock);
    if (!thread) return NULL;
    thread->id = (uint64_t)syscall(SYS_gettid) << 40;
    memset(&thread->bounds, 0, sizeof thread->bounds);
    if (has_key) pthread_setspecific(ending, thread);
    return thread;
}

void thread_clear_cache(struct thread *thread) {
    memset(thread->cache, 0, sizeof thread->cache);
    thread->checks_used = 0;
}

struct thread *thread_prepare(void) {
    if (PEEK(process.phase) == PHASE_STOPPED) return NULL;
    int saved = errno;
    trace_open();
    uint32_t epoch = PEEK(process.epoch);
    struct thread *thread = NULL;
    if (epoch) {
        thread = this_thread && is_ours(this_thread) ? this_thread : adopt();
        if (thread) {
            thread_clear_cache(thread);
            shapes_clear(&thread->shapes);
            thread->epoch = epoch;
            this_thread = thread;
        } else {
            trace_lose(LOST_MEMORY, errno);
        }
    }
    errno = saved;
    return thread;
}
