#include "teardown.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../base/loaded.h"
#include "../base/message.h"
#include "../base/settings.h"
#include "../base/system.h"
#include "../journal/follower.h"
#include "describe.h"
#include "own.h"
#include "quirks.h"

enum { CL_EVENT_COMMAND_EXECUTION_STATUS = 0x11d3 };
enum { PATIENCE_SECONDS = 5 };

/* How to release each kind, and how to ask for its reference count. */
static const struct {
    enum call_id release, query;
    uint32_t count_name;
} kinds[] = {
    [KIND_CONTEXT] = {CALL_clReleaseContext, CALL_clGetContextInfo, 0x1080},
    [KIND_QUEUE] = {CALL_clReleaseCommandQueue, CALL_clGetCommandQueueInfo, 0x1092},
    [KIND_BUFFER] = {CALL_clReleaseMemObject, CALL_clGetMemObjectInfo, 0x1105},
    [KIND_IMAGE] = {CALL_clReleaseMemObject, CALL_clGetMemObjectInfo, 0x1105},
    [KIND_PIPE] = {CALL_clReleaseMemObject, CALL_clGetMemObjectInfo, 0x1105},
    [KIND_SAMPLER] = {CALL_clReleaseSampler, CALL_clGetSamplerInfo, 0x1150},
    [KIND_PROGRAM] = {CALL_clReleaseProgram, CALL_clGetProgramInfo, 0x1160},
    [KIND_KERNEL] = {CALL_clReleaseKernel, CALL_clGetKernelInfo, 0x1192},
    [KIND_EVENT] = {CALL_clReleaseEvent, CALL_clGetEventInfo, 0x11d2},
    [KIND_DEVICE] = {CALL_clReleaseDevice, CALL_clGetDeviceInfo, 0x1047},
    [KIND_SVM] = {.release = CALL_clSVMFree},
    [KIND_USM] = {.release = CALL_clMemBlockingFreeINTEL},
    [KIND_MAPPING] = {.release = CALL_clEnqueueUnmapMemObject},
    [KIND_COMMAND_BUFFER] = {.release = CALL_clReleaseCommandBufferKHR},
    [KIND_SEMAPHORE] = {.release = CALL_clReleaseSemaphoreKHR},
    [KIND_ACCELERATOR] = {.release = CALL_clReleaseAcceleratorINTEL},
    [KIND_RECORDING] = {.release = CALL_clReleaseRecordingQCOM},
    [KIND_COUNTER] = {.release = CALL_clReleasePerfCounterAMD},
    [KIND_THREAD_TRACE] = {.release = CALL_clReleaseThreadTraceAMD},
};

RESET_BY_FORK static bool has_begun, is_releasing;

static struct owed *owed, **by_handle;
static size_t owed_count, handle_count;
static enum loader_state loader_state;

/* How far the thread that releases has come. */
static struct {
    uint64_t calls;
    const char *latest_call;
    int is_done; /* a futex */
} progress;

static bool is_usable(const struct owed *object) {
    const struct route *route = &routes[object->route];
    struct loaded module;
    return !route->provider->shut_down && loaded_at((uintptr_t)route->real, &module);
}

static void ask_driver(struct thread *thread, const struct owed *object) {
    const struct provider *provider = routes[object->route].provider;
    if (kinds[object->kind].count_name)
        record_query(thread, provider, kinds[object->kind].query, object->handle, kinds[object->kind].count_name,
                     KEY_DRIVER_COUNT);
    if (object->kind == KIND_EVENT)
        record_query(thread, provider, CALL_clGetEventInfo, object->handle, CL_EVENT_COMMAND_EXECUTION_STATUS,
                     KEY_EVENT_STATUS);
}

static void *extension_function(const struct route *maker, const char *name) {
    enum call_id id =
        maker->platform ? CALL_clGetExtensionFunctionAddressForPlatform : CALL_clGetExtensionFunctionAddress;
    void *lookup = maker->provider->functions[id];
    word arguments[REGISTER_ARITY] = {maker->platform ? maker->platform : (word)name, (word)name};
    return lookup ? (void *)call_unrecorded(lookup, id, arguments) : NULL;
}

/* Calls a function of the library that made an object. */
static void call_own(const struct route *maker, enum call_id id, word a, word b, word c) {
    PUBLISH(progress.latest_call, rows[id].name);
    __atomic_add_fetch(&progress.calls, 1, __ATOMIC_RELEASE);
    void *function = maker->provider->functions[id];
    if (!function && rows[id].slot < 0) function = extension_function(maker, rows[id].name);
    call_unrecorded(function, id, (word[REGISTER_ARITY]){a, b, c});
}

static bool take_reference(struct owed *object) {
    uint64_t left = PEEK(object->references);
    while (left && !__atomic_compare_exchange_n(&object->references, &left, left - 1, false, __ATOMIC_ACQ_REL,
                                                __ATOMIC_ACQUIRE))
        continue;
    return left != 0;
}

static void release(struct owed *object) {
    const struct route *maker = &routes[object->route];
    enum call_id id = maker->row->id == CALL_clSVMAllocARM ? CALL_clSVMFreeARM : kinds[object->kind].release;
    bool is_core_release = rows[id].operation == OP_RELEASE && rows[id].slot >= 0;
    if (!is_core_release && loader_state == LOADER_OPEN && !quirks_allow(OWN_FREE_AT_EXIT)) return;
    while (take_reference(object)) {
        if (object->kind == KIND_MAPPING) {
            call_own(maker, id, object->queue, object->parent, object->handle);
            /* A queue that waits for a user event would never finish. */
            if (!PEEK(has_user_events)) call_own(maker, CALL_clFinish, object->queue, 0, 0);
        } else if (object->kind == KIND_SVM || object->kind == KIND_USM) {
            call_own(maker, id, object->parent, object->handle, 0);
        } else {
            call_own(maker, id, object->handle, 0, 0);
        }
    }
}

static int compare_handles(const void *a, const void *b) {
    uint64_t left = (*(struct owed *const *)a)->handle, right = (*(struct owed *const *)b)->handle;
    return (left > right) - (left < right);
}

bool teardown_admits(word handle, bool is_retain) {
    if (!PEEK(is_releasing)) return true;
    struct owed *wanted = &(struct owed){.handle = handle};
    struct owed **found = bsearch(&wanted, by_handle, handle_count, sizeof *by_handle, compare_handles);
    if (!found) return true;
    if (loader_state == LOADER_CLOSING) return false;
    if (!is_retain) return take_reference(*found);
    return PEEK((*found)->references) && __atomic_add_fetch(&(*found)->references, 1, __ATOMIC_ACQ_REL);
}

static void *release_all(void *unused) {
    for (struct owed *object = owed; object < owed + owed_count; object++)
        if (is_usable(object)) release(object);
    PUBLISH(progress.is_done, 1);
    futex_wake(&progress.is_done);
    return unused;
}

/* The new thread takes none of the program's signals. */
static int start_releasing(pthread_t *thread) {
    sigset_t all, before;
    sigfillset(&all);
    for (const int *fault = (const int[]){SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, 0}; *fault; fault++)
        sigdelset(&all, *fault);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(thread, NULL, release_all, NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error;
}

/* A release may wait for a kernel that never ends. So another thread makes the calls, and can be left behind. */
static void release_with_patience(void) {
    pthread_t thread;
    int error = start_releasing(&thread);
    if (error) {
        warn("--release-leaks is skipped in pid %d, because it cannot start a thread: %s", getpid(), strerror(error));
        return;
    }
    for (uint64_t calls = 0, since = now_ms(); !PEEK(progress.is_done);) {
        futex_wait(&progress.is_done, 0, 100);
        if (calls != PEEK(progress.calls)) calls = PEEK(progress.calls), since = now_ms();
        if (calls && now_ms() - since > PATIENCE_SECONDS * 1000) {
            warn("--release-leaks is given up in pid %d, because %s has not returned in %d s", getpid(),
                 PEEK(progress.latest_call), PATIENCE_SECONDS);
            return;
        }
    }
    pthread_join(thread, NULL);
}

/* Recording stops first, which fixes the findings: what is released here is still reported. */
static void release_leaks(void) {
    if (!(by_handle = allocate(owed_count * sizeof *by_handle))) return;
    for (struct owed *object = owed; object < owed + owed_count; object++)
        if (object->kind != KIND_MAPPING) by_handle[handle_count++] = object;
    qsort(by_handle, handle_count, sizeof *by_handle, compare_handles);
    PUBLISH(is_releasing, true);
    trace_stop();
    release_with_patience();
}

void teardown_driver(enum loader_state state) {
    if (!(settings.ask_driver || settings.release_leaks) || PEEK(trace.phase) != PHASE_RECORDING ||
        __atomic_exchange_n(&has_begun, true, __ATOMIC_ACQ_REL))
        return;
    struct answer answer;
    const char *fault = follower_ask(REQUEST_OWED, 0, &answer);
    if (answer.result < 0) {
        warn("--ask-driver and --release-leaks are skipped in pid %d, because %s", getpid(),
             fault ? fault : "its trace cannot be read");
        return;
    }
    loader_state = state;
    owed = (struct owed *)answer.data;
    owed_count = answer.bytes / sizeof *owed;
    struct thread *thread = recording_thread();
    for (size_t i = 0; settings.ask_driver && thread && i < owed_count; i++)
        if (is_usable(&owed[i])) ask_driver(thread, &owed[i]);
    if (settings.release_leaks && owed_count) release_leaks();
}
