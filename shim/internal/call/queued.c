#include "queued.h"

#include <errno.h>

#include "own.h"
#include "quirks.h"

enum { ENOUGH_PROMPT_DESTRUCTIONS = 256 };

THREAD_LOCAL uint32_t commands_since_wait;

/* How many watched objects in a row were destroyed by their last release. */
static uint32_t prompt_destructions;

static void on_destruction(word handle, word unused) {
    (void)unused;
    word releasing = token.route && token.route->row->id == CALL_clReleaseMemObject ? token.first : 0;
    if (releasing == handle) __atomic_add_fetch(&prompt_destructions, 1, __ATOMIC_RELAXED);
    else PUBLISH(prompt_destructions, 0);
    struct thread *thread = recording_thread();
    if (thread) journal_append(&thread->writer, RECORD_DESTROYED, FIELDS(destroyed, handle, releasing));
}

static bool is_in_driver_memory(const struct call *call) {
    bool is_memory = call->row->kind == KIND_BUFFER || call->row->kind == KIND_IMAGE || call->row->kind == KIND_PIPE;
    return is_memory && call->row->operation == OP_CREATE && !(ARG(call, FLAGS) & CL_MEM_USE_HOST_PTR);
}

void watch_destruction(const struct call *call, word handle, uint64_t bytes) {
    bool is_behind_commands = bytes * commands_since_wait >= WORTH_WATCHING_BYTES;
    if (!is_behind_commands && PEEK(prompt_destructions) >= ENOUGH_PROMPT_DESTRUCTIONS) return;
    if (!is_in_driver_memory(call) || !quirks_allow(OWN_WATCH_DESTRUCTION)) return;
    int saved = errno;
    int32_t status =
        CALL_UNRECORDED(call->route->provider, clSetMemObjectDestructorCallback, handle, (word)on_destruction, 0);
    if (status == CL_SUCCESS) journal_append(&call->thread->writer, RECORD_WATCHED, FIELDS(watched, handle));
    errno = saved;
}
