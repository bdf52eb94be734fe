#include "failure.h"

#include <errno.h>
#include <string.h>

#include "../base/system.h"
#include "describe.h"
#include "own.h"
#include "uses.h"

enum {
    CL_MEM_OBJECT_ALLOCATION_FAILURE = -4,
    CL_OUT_OF_RESOURCES = -5,
    CL_OUT_OF_HOST_MEMORY = -6,
    CL_BUILD_PROGRAM_FAILURE = -11,
    CL_COMPILE_PROGRAM_FAILURE = -15,
    CL_LINK_PROGRAM_FAILURE = -17,
    CL_INVALID_CONTEXT = -34,
    CL_INVALID_BUILD_OPTIONS = -43,
    CL_INVALID_BUFFER_SIZE = -61,
    CL_INVALID_COMPILER_OPTIONS = -66,
    CL_INVALID_LINKER_OPTIONS = -67,
};

enum { CL_PROGRAM_DEVICES = 0x1163, CL_PROGRAM_BUILD_STATUS = 0x1181, CL_PROGRAM_BUILD_LOG = 0x1183 };
enum { CL_BUILD_ERROR = -2, MAX_LOG_BYTES = 2000, MAX_WATCHED_BUILDS = 1024, MAX_COMPARED = 32 };

static bool lacks_memory(int32_t status, uint64_t size) {
    switch (status) {
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case CL_OUT_OF_RESOURCES:
    case CL_OUT_OF_HOST_MEMORY: return true;
    case CL_SUCCESS:
    case CL_INVALID_BUFFER_SIZE: return size > 0; /* an empty buffer is refused in the same way */
    default: return false;
    }
}

/* Collects the handles that a call was given, so that the follower can compare their contexts. */
static size_t list_handles(const struct call *call, word handles[MAX_COMPARED]) {
    const struct uses *uses = &uses_of[call->row->id];
    size_t count = 0;
    for (unsigned i = 0; i < uses->handle_count; i++) handles[count++] = call->arguments[uses->handles[i]];
    if (call->row->operation == OP_SET_ARGUMENT && ARG(call, SIZE) == sizeof(word) && ARG(call, VALUE))
        memcpy(&handles[count++], (const void *)ARG(call, VALUE), sizeof(word));
    for (const struct use *use = uses->others; use < uses->others + uses->other_count; use++) {
        const word *list = (const word *)call->arguments[use->position];
        for (uint32_t i = 0; list && i < (uint32_t)call->arguments[use->length_at] && count < MAX_COMPARED; i++)
            handles[count++] = list[i];
    }
    return count;
}

void record_failure(const struct call *call, int32_t status) {
    struct writer *writer = &call->thread->writer;
    word handles[MAX_COMPARED] = {0};
    size_t count = status == CL_INVALID_CONTEXT ? list_handles(call, handles) : 0;
    journal_append_long(writer, RECORD_FAILURE, FIELDS(failure, call->site, (uint64_t)status), handles,
                        count * sizeof *handles, NULL, 0);
    bool asks_for_bytes = call->row->operation == OP_CREATE && call->row->kind != KIND_PIPE;
    uint64_t size = asks_for_bytes ? ARG(call, SIZE) : 0;
    if (lacks_memory(status, size))
        journal_append(writer, RECORD_NO_MEMORY, FIELDS(no_memory, call->site, (uint64_t)status, size));
}

/* Returns the first device for which a program failed to build, or 0. */
static word failed_device(const struct provider *provider, word program) {
    if (!program) return 0;
    word devices[MAX_DEVICES];
    size_t size = query(provider, CALL_clGetProgramInfo, program, CL_PROGRAM_DEVICES, devices, sizeof devices);
    for (size_t i = 0; i < size / sizeof *devices; i++) {
        int32_t status = 0;
        CALL_UNRECORDED(provider, clGetProgramBuildInfo, program, devices[i], CL_PROGRAM_BUILD_STATUS, sizeof status,
                        (word)&status, 0);
        if (status == CL_BUILD_ERROR) return devices[i];
    }
    return 0;
}

/* A driver gives the whole log or nothing, so it needs room for all of it. With no device there is no log. */
static void record_log(struct writer *writer, uint64_t site, const struct provider *provider, word program,
                       word device) {
    size_t size = 0;
    if (device)
        CALL_UNRECORDED(provider, clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG, 0, 0, (word)&size);
    char *log = size ? allocate(size) : NULL;
    size_t kept = 0;
    if (log) {
        CALL_UNRECORDED(provider, clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG, size, (word)log, 0);
        kept = strnlen(log, size < MAX_LOG_BYTES ? size : MAX_LOG_BYTES);
    }
    journal_append_long(writer, RECORD_BUILD_FAILURE, FIELDS(build_failure, site, kept), log, kept, NULL, 0);
    if (log) deallocate(log, size);
}

/* A build with a callback may fail after the call has returned, and the callback may release the program. So the
 * only safe time to read the log is just before the callback. Nothing tells whether a driver is still going to make
 * a callback, so these are never reused, and builds beyond the last go without their logs. */
static struct watched_build {
    void (*callback)(word program, word data);
    word data;
    const struct provider *provider;
    uint64_t site;
} watched_builds[MAX_WATCHED_BUILDS];

static uint64_t watched_build_count;

static void before_callback(word program, word data) {
    const struct watched_build *build = (const struct watched_build *)data;
    int saved = errno;
    struct thread *thread = recording_thread();
    word device = thread ? failed_device(build->provider, program) : 0;
    /* A link that has failed may give no program. */
    if (thread && (device || !program)) record_log(&thread->writer, build->site, build->provider, program, device);
    errno = saved;
    build->callback(program, build->data);
}

void watch_build_callback(struct call *call) {
    if (!ARG(call, CALLBACK)) return;
    uint64_t index = __atomic_fetch_add(&watched_build_count, 1, __ATOMIC_RELAXED);
    if (index >= MAX_WATCHED_BUILDS) return;
    struct watched_build *build = &watched_builds[index];
    build->callback = (void (*)(word, word))ARG(call, CALLBACK);
    build->data = ARG(call, DATA);
    build->provider = call->route->provider;
    build->site = call->site;
    ARG(call, CALLBACK) = (word)before_callback;
    ARG(call, DATA) = (word)build;
}

static bool is_build_failure(int32_t status) {
    switch (status) {
    case CL_BUILD_PROGRAM_FAILURE:
    case CL_COMPILE_PROGRAM_FAILURE:
    case CL_LINK_PROGRAM_FAILURE:
    case CL_INVALID_BUILD_OPTIONS:
    case CL_INVALID_COMPILER_OPTIONS:
    case CL_INVALID_LINKER_OPTIONS: return true;
    default: return false;
    }
}

void record_build_outcome(const struct call *call, word program, int32_t status) {
    if (status == CL_SUCCESS) return;
    record_failure(call, status);
    if (!is_build_failure(status) || ARG(call, CALLBACK)) return;
    int saved = errno;
    const struct provider *provider = call->route->provider;
    record_log(&call->thread->writer, call->site, provider, program, failed_device(provider, program));
    errno = saved;
}

void record_failed_create(const struct call *call, word handle, int32_t error) {
    record_failure(call, error);
    if (handle) journal_append(&call->thread->writer, RECORD_UNOWNED, FIELDS(unowned, handle));
}
