#include "follower.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "../base/checkers.h"
#include "../base/environment.h"
#include "../base/file.h"
#include "../base/lock.h"
#include "../base/settings.h"
#include "../base/system.h"
#include "../base/variables_gen.h"
#include "../launch/launch.h"
#include "complaint.h"
#include "holes.h"
#include "run.h"

/* Waiting is counted in rounds, so that time spent suspended does not count. */
enum {
    ROUND_MS = 10,
    ROUNDS_BETWEEN_LOOKS = 200, /* at the file of a follower with no heartbeat; a sandbox may forbid opening it */
    ROUNDS_OF_PATIENCE = 1000,
    MAILBOX_BYTES = (TRACE_COMMAND_AT - TRACE_MAILBOX_AT) * sizeof(uint64_t),
};

RESET_BY_FORK static uint64_t *bell; /* the run's, on which its follower waits */
RESET_BY_FORK static struct lock request_lock;
RESET_BY_FORK static char fault[512];         /* why the follower was given up on, or empty */
RESET_BY_FORK static uint64_t last_heartbeat; /* at that time */

static int open_follower_file(int flags) {
    static char path[PATH_MAX];
    const char *name = settings.run ? TRACE_MARKER_FILE : TRACE_FOLLOWER_FILE;
    return make_path(path, "%s/%s", run.folder, name) ? file_open(path, flags | O_NOFOLLOW) : -1;
}

static bool give_up(const char *what, const char *cause) {
    snprintf(fault, sizeof fault, "its follower %s%s%.400s", what, *cause ? ": " : "", cause);
    last_heartbeat = PEEK(trace.header->heartbeat);
    return false;
}

/* A follower keeps its file locked. What it printed there as it died is the cause. */
static bool may_be_running(void) {
    int fd = open_follower_file(O_RDONLY);
    if (fd < 0) return true;
    static char last_words[256];
    bool is_dead = flock(fd, LOCK_SH | LOCK_NB) == 0;
    long size = is_dead && !settings.run ? file_read(fd, last_words, sizeof last_words - 1) : 0;
    file_close(fd);
    last_words[size > 0 ? size : 0] = '\0';
    last_words[strcspn(last_words, "\n")] = '\0';
    return !is_dead || give_up(PEEK(trace.header->follower) ? "has died" : "could not start", last_words);
}

static bool has_left(void) { return PEEK(trace.header->follower) == TRACE_FOLLOWER_GONE; }

/* Waits until the follower changes a word of the header, for as long as it shows that it lives. */
static bool await_change(uint64_t *word, uint64_t from, unsigned rounds_between_looks) {
    uint64_t heartbeat = PEEK(trace.header->heartbeat);
    for (unsigned silent = 1; PEEK(*word) == from; silent++) {
        if (has_left()) return PEEK(*word) != from || give_up("has left", "");
        if (silent % rounds_between_looks == 0 && !may_be_running()) return PEEK(*word) != from;
        if (silent == ROUNDS_OF_PATIENCE) return give_up("has died or is stopped", "");
        futex_wait((int *)word, (int)from, ROUND_MS);
        if (PEEK(trace.header->heartbeat) != heartbeat) {
            heartbeat = PEEK(trace.header->heartbeat);
            silent = 0;
        }
    }
    return true;
}

/* With no follower to replace them, an earlier run's outputs would stand for this one's. */
static void remove_old_outputs(void) {
    static const char *const outputs[] = {VARIABLE_TEXT,  VARIABLE_JSON,  VARIABLE_SARIF,
                                          VARIABLE_JUNIT, VARIABLE_PPROF, VARIABLE_HTML};
    static char path[PATH_MAX];
    const char *baseline = environment_find(settings.variables, VARIABLE_BASELINE);
    for (size_t i = 0; i < sizeof outputs / sizeof *outputs; i++) {
        const char *name = environment_find(settings.variables, outputs[i]);
        struct stat old;
        if (name && path_from(path, settings.first_folder, name) && link_stat(path, &old) && S_ISREG(old.st_mode) &&
            !(baseline && file_inode(baseline) == old.st_ino))
            unlink(path);
    }
}

/* The lock passes to the new follower with the descriptor. Where the file system has no locks each process starts a
 * follower, and the first to claim a trace has it. */
void follower_start(void) {
    int fd = open_follower_file(O_RDWR | O_CREAT | O_APPEND);
    bool is_running = fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    const char *const task[] = {TRACE_TASK_FOLLOW, run.folder, NULL};
    const char *cause = NULL;
    if (!is_running) cause = fd >= 0 && ftruncate(fd, 0) == 0 ? launch_detached(task, fd) : strerror(errno);
    if (cause) give_up("could not start", cause);
    if (fd >= 0) file_close(fd);
    /* Once this call has returned, the program may forbid itself what doing without a follower takes. */
    if (!is_running && (cause || !await_change(&trace.header->follower, 0, 2))) remove_old_outputs();
}

static bool is_claimed_within(unsigned rounds) {
    while (!PEEK(trace.header->follower) && rounds--) futex_wait((int *)&trace.header->follower, 0, ROUND_MS);
    return PEEK(trace.header->follower);
}

void follower_await_cli(void) {
    enum { USUAL_ROUNDS = 10, BUSY_ROUNDS = 300 };
    if (is_claimed_within(USUAL_ROUNDS) || complaint_send(base_name(trace.folder))) return;
    if (alarm_has_listener() && !is_claimed_within(BUSY_ROUNDS)) alarm_raise();
}

bool follower_expected(void) { return !has_left() && (!fault[0] || PEEK(trace.header->heartbeat) != last_heartbeat); }

void follower_find_bell(void) {
    static char path[PATH_MAX];
    int fd = make_path(path, "%s/" TRACE_BELL_FILE, run.folder) ? file_open(path, O_RDWR | O_CREAT | O_NOFOLLOW) : -1;
    if (fd < 0) return;
    bool has_block = file_write(fd, &(uint64_t){0}, sizeof *bell);
    void *page = has_block ? mmap(NULL, sizeof *bell, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0) : MAP_FAILED;
    file_close(fd);
    if (page == MAP_FAILED) return;
    madvise(page, sizeof *bell, MADV_DONTFORK);
    checkers_shared(page, sizeof *bell);
    bell = page;
}

void follower_ring(void) {
    __atomic_add_fetch(&trace.header->doorbell, 1, __ATOMIC_SEQ_CST);
    if (!bell) return; /* the follower also looks at every tick */
    __atomic_add_fetch(bell, 1, __ATOMIC_SEQ_CST);
    futex_wake(bell);
}

static bool exchange(enum record_request request, uint64_t argument) {
    struct header *header = trace.header;
    if (fault[0] && !follower_expected()) return false;
    uint64_t number = header->asked + 1;
    header->request = request;
    header->argument = argument;
    PUBLISH(header->asked, number);
    follower_ring();
    /* A request that was given up on may be answered first. */
    for (uint64_t answered; (answered = PEEK(header->answered)) != number;)
        if (!await_change(&header->answered, answered, ROUNDS_BETWEEN_LOOKS)) return false;
    return true;
}

static const char *receive(struct answer *answer) {
    const struct header *header = trace.header;
    *answer = (struct answer){(int64_t)header->result, NULL, header->answer_bytes, header->answer_split};
    if (answer->bytes && !(answer->data = allocate(answer->bytes + 1))) return "there is no memory for the answer";
    for (size_t at = 0; at < answer->bytes; at += MAILBOX_BYTES) {
        if (at && !exchange(REQUEST_MORE, at)) return fault;
        size_t left = answer->bytes - at;
        memcpy(answer->data + at, (const uint64_t *)header + TRACE_MAILBOX_AT,
               left < MAILBOX_BYTES ? left : MAILBOX_BYTES);
    }
    return NULL;
}

const char *follower_ask(enum record_request request, uint64_t argument, struct answer *answer) {
    int saved = errno;
    *answer = (struct answer){.result = -1};
    holes_settle();
    lock(&request_lock);
    const char *why = !trace.header ? "it has no trace" : exchange(request, argument) ? receive(answer) : fault;
    unlock(&request_lock);
    if (why) answer_free(answer);
    errno = saved;
    return why;
}

bool follower_tell(enum record_request request, uint64_t argument) {
    struct answer answer;
    bool is_refused = !follower_ask(request, argument, &answer) && answer.result < 0;
    answer_free(&answer);
    return is_refused;
}

void follower_ask_to_read(enum record_request request, uint64_t argument) {
    bool is_refused = follower_tell(request, argument);
    if (is_refused && prctl(PR_SET_PTRACER, (unsigned long)trace.header->follower, 0, 0, 0) == 0)
        follower_tell(request, argument);
}

void follower_leave_text(const char *text) {
    snprintf((char *)((uint64_t *)trace.header + TRACE_MAILBOX_AT), MAILBOX_BYTES, "%s", text);
}

void answer_free(struct answer *answer) {
    if (answer->data) deallocate(answer->data, answer->bytes + 1);
    *answer = (struct answer){.result = -1};
}
