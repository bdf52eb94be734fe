#include "ancestry.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../base/file.h"

/* These outlive a fork. They tell of the nearest ancestor that had a trace, so a second fork changes only `forker`. */
static uint64_t ancestor_started, ancestor_head;
static pid_t ancestor_session, forker;

RESET_BY_FORK static pid_t own_session, own_forker;

static void before_fork(void) {
    forker = trace.pid;
    if (!PEEK(trace.epoch)) return;
    ancestor_started = trace.header->started;
    ancestor_head = PEEK(trace.header->head);
    ancestor_session = own_session;
    trace.header->last_fork = ancestor_head + 1;
}

/* The kernel picks it at random for each program, and a forked copy has the same. */
static uint64_t stack_start(void) {
    enum { NAME_FIELD = 2, STACK_FIELD = 28 };
    static char text[1024];
    text[file_slurp("/proc/self/stat", text, sizeof text - 1)] = '\0';
    const char *at = strrchr(text, ')');
    for (int field = NAME_FIELD; at && field < STACK_FIELD; field++) at = strchr(at + 1, ' ');
    return at ? strtoull(at, NULL, 10) : 0;
}

void ancestry_record(struct header *header) {
    static bool is_watching;
    if (!is_watching) is_watching = pthread_atfork(before_fork, NULL, NULL) == 0;
    own_session = getsid(0);
    own_forker = forker;
    header->parent_started = ancestor_started;
    header->forked_at = ancestor_head;
    header->stack_start = stack_start();
    header->detached = ancestor_started && own_session != ancestor_session;
    ancestry_update(header);
}

void ancestry_update(struct header *header) {
    if (header->parent_started && own_forker && !header->detached) header->detached = getppid() != own_forker;
}
