/* Stands in for the rest of the shim, and shows the captured frames as text. */
#include "harness.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "script.h"

static char *names[1 << 20];
static atomic_uint name_count, epoch;

static uint32_t intern(enum script_language language, const char *function, size_t function_length, const char *file,
                       size_t file_length, uint32_t line) {
    (void)language;
    uint32_t id = ++name_count;
    if (id >= sizeof names / sizeof *names ||
        asprintf(&names[id], "%.*s|%.*s|%u", (int)function_length, function, (int)file_length, file, line) < 0)
        abort();
    return id;
}

unsigned interned(void) { return name_count; }
void next_epoch(void) { epoch++; }

__attribute__((constructor)) static void watch_forks(void) { pthread_atfork(NULL, NULL, next_epoch); }

/* The shim's base puts all thread-local variables in the small static block, so this is on the heap. */
struct own {
    struct script_frame frames[SCRIPT_MAX_FRAMES];
    char text[1 << 15];
    size_t (*reader)(struct script_reader *, struct script_frame *, size_t);
    struct script_reader state;
};

static struct own *own(void) {
    static _Thread_local struct own *it;
    if (!it && !(it = calloc(1, sizeof *it))) abort();
    return it;
}

static size_t read_frames(size_t room) {
    struct own *it = own();
    it->state.intern = intern;
    it->state.epoch = epoch;
    if (!it->reader) it->reader = python_present() ? python_frames : java_present() ? java_frames : NULL;
    return it->reader ? it->reader(&it->state, it->frames, room) : 0;
}

const char *capture(int room) {
    size_t count = read_frames((size_t)room);
    char *end = own()->text;
    *end = 0;
    for (size_t i = 0; i < count; i++) end = stpcpy(stpcpy(end, names[own()->frames[i].id]), "\n");
    return own()->text;
}

const char *last_capture(void) { return own()->text; }
uintptr_t anchor(int index) { return own()->frames[index].anchor; }

/* Takes the place of a destructor, which is given an object. */
void capture_for(void *object) {
    (void)object;
    capture(SCRIPT_MAX_FRAMES);
}

/* Gives the callback an address in this native frame. */
void call_back(void (*callback)(void *)) {
    volatile char local;
    callback((void *)&local);
    local = 0;
}

static void *count_frames(void *count) {
    *(size_t *)count = read_frames(SCRIPT_MAX_FRAMES);
    return NULL;
}

int frames_on_new_thread(void) {
    size_t count;
    pthread_t thread;
    if (pthread_create(&thread, NULL, count_frames, &count) || pthread_join(thread, NULL)) abort();
    return (int)count;
}

/* Like a library with one big lock, which its exit handler takes too. */
static pthread_rwlock_t library_lock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;

void capture_for_ever(void) {
    for (;;) {
        pthread_rwlock_rdlock(&library_lock);
        capture(SCRIPT_MAX_FRAMES);
        pthread_rwlock_unlock(&library_lock);
    }
}

static void exit_handler(void) {
    pthread_rwlock_wrlock(&library_lock);
    printf("at exit: %s\n", *capture(SCRIPT_MAX_FRAMES) ? "frames" : "none");
    pthread_rwlock_unlock(&library_lock);
    nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL); /* other threads run on against the dead runtime */
}

void capture_at_exit(void) { atexit(exit_handler); }

__attribute__((constructor)) static void capture_at_start(void) {
    if (getenv("CAPTURE_AT_START")) printf("at start: %s\n", *capture(SCRIPT_MAX_FRAMES) ? "frames" : "none");
}

double nanoseconds_per_capture(int repeats) {
    struct timespec start, end;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    for (int i = 0; i < repeats; i++) read_frames(SCRIPT_MAX_FRAMES);
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &end);
    return ((end.tv_sec - start.tv_sec) * 1e9 + (end.tv_nsec - start.tv_nsec)) / repeats;
}
