#include "scope.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../base/loaded.h"
#include "../base/lock.h"
#include "../base/system.h"
#include "ctest.h"
#include "gtest.h"

enum { MAX_EARLY_SCOPES = 32 };

RESET_BY_FORK bool scope_settled;
RESET_BY_FORK static struct lock scope_lock;

/* A forked child stays in its parent's test. */
static char pytest_test[SCOPE_NAME_BYTES + 1];
static enum record_marker pytest_phase;
static bool under_ctest;

/* Whether pytest runs in this process. One that a test has only started lies wholly within that test. */
RESET_BY_FORK static bool runs_pytest;

/* What this process's trace has been told. */
RESET_BY_FORK static struct {
    bool current; /* false at first, and once pytest has moved on */
    bool of_ctest;
    uintptr_t gtest_state;
    enum record_marker phase;
    char test[SCOPE_NAME_BYTES + 1];
} told;

/* Scopes that began before the first OpenCL call. They wait here, because a trace with no call would read as clean. */
RESET_BY_FORK static struct early_scope {
    uint64_t thread;
    char name[SCOPE_NAME_BYTES + 1];
} early[MAX_EARLY_SCOPES];
RESET_BY_FORK static size_t early_count;

static void append(struct writer *writer, enum record_marker marker, uint64_t thread, const char *name) {
    size_t bytes = strnlen(name, SCOPE_NAME_BYTES);
    journal_append_long(writer, RECORD_SCOPE, FIELDS(scope, marker, thread, bytes), name, bytes, NULL, 0);
}

static __attribute__((noinline)) void record_change(struct writer *writer) {
    static char gtest_test[SCOPE_NAME_BYTES + 1];
    int saved = errno;
    gtest_locate();
    lock(&scope_lock);
    /* Files are read only the first time, when the trace is being opened too. */
    if (under_ctest && !told.of_ctest) ctest_record(writer);
    told.of_ctest = true;
    for (size_t i = 0; i < early_count; i++) append(writer, MARKER_BEGIN, early[i].thread, early[i].name);
    early_count = 0;
    uintptr_t gtest_now = gtest_state();
    /* pytest may have started a GoogleTest program, whose tests are the nearer. */
    const char *test = pytest_test;
    enum record_marker phase = runs_pytest ? pytest_phase : 0;
    if (gtest_test_name(gtest_test, sizeof gtest_test)) test = gtest_test, phase = MARKER_BODY;
    else if (!runs_pytest && told.phase) phase = MARKER_TEARDOWN; /* of a suite, or of GoogleTest's environment */
    bool is_new_test = strcmp(test, told.test) != 0;
    if (is_new_test) append(writer, MARKER_TEST, 0, strcpy(told.test, test));
    if (phase && (is_new_test || phase != told.phase)) append(writer, phase, 0, "");
    told.phase = phase;
    PUBLISH(told.gtest_state, gtest_now);
    PUBLISH(told.current, true);
    PUBLISH(scope_settled, !gtest_present());
    unlock(&scope_lock);
    errno = saved;
}

void scope_record(struct writer *writer) {
    if (!PEEK(told.current) || gtest_state() != PEEK(told.gtest_state)) record_change(writer);
}

static enum record_marker phase_named(const char *name) {
    if (!name) return 0;
    return strcmp(name, "(setup)") == 0      ? MARKER_SETUP
           : strcmp(name, "(teardown)") == 0 ? MARKER_TEARDOWN
                                             : MARKER_BODY;
}

void scope_set_pytest(const char *value) {
    if (!value) value = "";
    const char *phase = strrchr(value, '(');
    size_t length = phase && phase > value && phase[-1] == ' ' ? (size_t)(phase - 1 - value) : strlen(value);
    lock(&scope_lock);
    /* pytest changes the phase each time. A program that copies its environment does not. */
    runs_pytest |= phase && phase_named(phase) != pytest_phase;
    pytest_phase = phase_named(phase);
    snprintf(pytest_test, sizeof pytest_test, "%.*s", (int)length, value);
    PUBLISH(told.current, false);
    PUBLISH(scope_settled, false);
    unlock(&scope_lock);
}

static bool find_setenv(const struct loaded *module, void *found) {
    return (*(void **)found = loaded_symbol(module, "setenv")) != NULL;
}

/* As a layer alone, cltrace would see the first test's name and never the next. */
static bool sees_setenv(void) {
    void *first = NULL;
    return loaded_each(find_setenv, &first) && loaded_is_own((uintptr_t)first);
}

void scope_start(void) {
    under_ctest = getenv("CTEST_INTERACTIVE_DEBUG_MODE") || getenv("DASHBOARD_TEST_FROM_CTEST");
    const char *test = getenv(PYTEST_VARIABLE);
    if (test && sees_setenv()) scope_set_pytest(test);
    runs_pytest = false;
}

static void mark_early(uint64_t thread, const char *name) {
    if (name) {
        if (early_count == MAX_EARLY_SCOPES) return;
        early[early_count].thread = thread;
        snprintf(early[early_count++].name, sizeof early->name, "%s", name);
        return;
    }
    for (size_t i = early_count; i-- > 0;) {
        if (early[i].thread != thread) continue;
        memmove(&early[i], &early[i + 1], (--early_count - i) * sizeof *early);
        return;
    }
}

bool scope_mark_early(const char *name) {
    if (PEEK(trace.phase) != PHASE_IDLE) return false;
    lock(&scope_lock);
    bool is_early = PEEK(trace.phase) == PHASE_IDLE;
    if (is_early) mark_early((uint64_t)own_thread_id() << TRACE_THREAD_SHIFT, name);
    unlock(&scope_lock);
    return is_early;
}

void scope_mark(struct writer *writer, const char *name) {
    if (!PEEK(scope_settled)) scope_record(writer);
    append(writer, name ? MARKER_BEGIN : MARKER_END, writer->id, name ? name : "");
}
