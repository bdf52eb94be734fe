#include "trace.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../base/checkers.h"
#include "../base/file.h"
#include "../base/libc.h"
#include "../base/lock.h"
#include "../base/message.h"
#include "../base/settings.h"
#include "../base/system.h"
#include "../launch/launch.h"
#include "alive.h"
#include "ancestry.h"
#include "complaint.h"
#include "follower.h"
#include "go_host.h"
#include "run.h"
#include "views.h"

enum { LARGEST_RING_WORDS = 1 << 20, SMALLEST_RING_WORDS = 2 * TRACE_FIRST_RING_WORDS };

RESET_BY_FORK struct trace trace __attribute__((aligned(128)));
RESET_BY_FORK static struct lock trace_lock;

RESET_BY_FORK static struct stat mapped_file;

/* This outlives a fork, so that a child's epochs differ from its parent's. */
static uint32_t last_epoch;

bool is_vfork_child(void) { return trace.pid && trace.pid != getpid(); }

static size_t journal_bytes(uint64_t ring_words) { return (TRACE_RING_AT + ring_words) * sizeof(uint64_t); }

static void fill_header(struct header *header, uint64_t ring_limit) {
    *header = (struct header){
        .magic = TRACE_MAGIC,
        .version = TRACE_VERSION,
        .ring_words = TRACE_FIRST_RING_WORDS,
        .ring_limit = ring_limit,
        .pid = (uint64_t)trace.pid,
        .started = date_ns(),
        .rank = settings.rank,
        .scan = settings.scan,
        .command_bytes = settings.command_bytes,
        .descendant = trace.pid != run.first_pid, /* `cltrace run` clears it for its command */
        .forked = last_epoch != 0,
        .go_program = go_host_found(),
    };
    alive_locate(header);
    ancestry_record(header);
    _Static_assert(MAX_COMMAND_BYTES == (TRACE_SLOTS_AT - TRACE_COMMAND_AT) * sizeof(uint64_t), "it has that room");
    memcpy((uint64_t *)header + TRACE_COMMAND_AT, settings.command, settings.command_bytes);
}

/* Blocks are allocated before they are used, because a full disk would later be a SIGBUS. */
static bool allocate_ring(int fd, uint64_t ring_words) {
    size_t bytes = journal_bytes(ring_words);
    errno = bytes > file_size_limit() ? EFBIG : posix_fallocate(fd, 0, (off_t)bytes);
    return errno == 0;
}

/* The file starts small, and the mapping has room for it to grow. The mapping also keeps the lock that tells readers
 * that the process lives, so no descriptor stays open. */
static bool map_journal(int fd) {
    if (!allocate_ring(fd, SMALLEST_RING_WORDS)) return false;
    for (uint64_t limit = LARGEST_RING_WORDS; limit >= SMALLEST_RING_WORDS; limit /= TRACE_RING_GROWTH_STEP) {
        size_t bytes = journal_bytes(limit);
        if (bytes > file_size_limit()) continue;
        uint64_t *words = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
        if (words == MAP_FAILED) continue;
        madvise(words, bytes, MADV_DONTFORK);
        madvise(words, bytes, MADV_DONTDUMP);
        madvise(words, bytes, MADV_RANDOM); /* reading ahead could make a page that reaches into a hole */
        checkers_shared(words, bytes);
        fill_header((struct header *)words, limit);
        trace.header = (struct header *)words;
        trace.ring = words + TRACE_RING_AT;
        trace.ring_mask = TRACE_FIRST_RING_WORDS - 1;
        file_stat(fd, &mapped_file);
        views_map(fd);
        return true;
    }
    return false;
}

bool trace_allocate_ring(uint64_t words) {
    static char path[PATH_MAX];
    int fd = make_path(path, "%s/" TRACE_JOURNAL_FILE, trace.folder) ? file_open(path, O_RDWR | O_NOFOLLOW) : -1;
    if (fd < 0) return false;
    errno = ESTALE; /* the folder may have been replaced by a copy */
    bool has_blocks = file_is_same(fd, &mapped_file) && allocate_ring(fd, words);
    file_close(fd);
    return has_blocks;
}

void trace_grow_ring(void) {
    uint64_t first = TRACE_FIRST_RING_WORDS, words = trace.header->ring_limit;
    while (words > SMALLEST_RING_WORDS && !trace_allocate_ring(words)) words /= TRACE_RING_GROWTH_STEP;
    __atomic_compare_exchange_n(&trace.header->ring_words, &first, words, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
}

/* The folder gets its name last, so that readers never meet half a journal. */
static bool create_trace(void) {
    static char draft[PATH_MAX], journal[PATH_MAX];
    if (!make_path(draft, "%s/.%d-XXXXXX", run.folder, trace.pid) || !mkdtemp(draft)) return false;
    chmod(draft, 0700); /* whatever the umask */
    int fd = -1;
    bool made = make_path(journal, "%s/" TRACE_JOURNAL_FILE, draft) &&
                make_path(trace.folder, "%s/%s" TRACE_FOLDER_SUFFIX, run.folder, base_name(draft) + 1) &&
                (fd = file_open(journal, O_RDWR | O_CREAT | O_EXCL)) >= 0;
    if (made) flock(fd, LOCK_EX); /* a segment stands in where there are no locks */
    made = made && map_journal(fd);
    if (fd >= 0) file_close(fd);
    if (made) alive_announce(journal);
    if (made && rename(draft, trace.folder) == 0) return true;
    int cause = errno;
    trace.header = NULL;
    trace.folder[0] = '\0';
    unlink(journal);
    rmdir(draft);
    errno = cause;
    return false;
}

static bool start(void) {
    if (settings.duplicate) return false;
    const char *fault, *folder;
    /* A sibling that ends removes the run's folder if it finds it empty. */
    for (int tries = 0; tries < 3; tries++) {
        if ((fault = run_prepare(&folder))) break;
        if (create_trace()) {
            follower_find_bell();
            if (settings.run) {
                follower_await_cli();
            } else {
                follower_start();
                go_host_admit();
            }
            if (settings.scan) follower_tell(REQUEST_OPEN_MEMORY, 0);
            return true;
        }
        fault = strerror(errno);
        if (errno != ENOENT) break;
    }
    snprintf(trace.failure, sizeof trace.failure, "pid %d is not traced: cannot write a trace in %s: %s", getpid(),
             folder, fault);
    warn("%s", trace.failure);
    if (settings.run) complain_to_cli(trace.failure);
    else if (!run_is_first() || settings.trace_dir) run_note_untraced();
    return false;
}

void trace_open(void) {
    if (PEEK(trace.phase) != PHASE_IDLE) return;
    int cancellation = libc_hold_cancellation();
    if (!settings.run) launch_locate();
    lock(&trace_lock);
    if (trace.phase == PHASE_IDLE) {
        if (!trace.pid) trace.pid = getpid(); /* in a child of vfork, the trace is its parent's */
        trace.on_terminal = isatty(2);
        bool started = start();
        if (started) {
            trace.started_ms = now_ms();
            trace.first_epoch = ++last_epoch;
            PUBLISH(trace.recording, last_epoch);
            PUBLISH(trace.epoch, last_epoch);
        }
        PUBLISH(trace.phase, started ? PHASE_RECORDING : PHASE_STOPPED);
    }
    unlock(&trace_lock);
    libc_restore_cancellation(cancellation);
}

void trace_new_epoch(void) {
    lock(&trace_lock);
    if (trace.phase == PHASE_RECORDING) PUBLISH(trace.epoch, ++last_epoch);
    unlock(&trace_lock);
}

void trace_stop(void) {
    lock(&trace_lock);
    PUBLISH(trace.epoch, 0);
    PUBLISH(trace.recording, 0);
    PUBLISH(trace.phase, PHASE_STOPPED);
    unlock(&trace_lock);
}

void trace_lose(enum record_lost why, int error) {
    uint64_t none = LOST_NONE;
    if (!PEEK(trace.epoch) ||
        !__atomic_compare_exchange_n(&trace.header->lost, &none, why, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
        return;
    trace.header->lost_errno = (uint64_t)error;
    trace_stop();
    warn("recording has stopped in pid %d (%s), so its verdict is unknown", getpid(),
         error ? strerror(error) : "the trace is at its limit");
}

bool trace_detach(void) {
    size_t page = (size_t)getpagesize(), kept = (TRACE_SLOTS_AT * sizeof(uint64_t) + page - 1) & -page;
    return make_blank((char *)trace.header + kept, journal_bytes(trace.header->ring_limit) - kept);
}

/* The CLI reads this from the file before it preloads it. */
__attribute__((used, retain, section(TRACE_FORMAT_SECTION))) static const uint64_t format_version = TRACE_VERSION;
