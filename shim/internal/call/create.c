/* Calls that hand out new references. Each is recorded after it returns, when the address is known to be ours. */
#include <errno.h>
#include <stdlib.h>

#include "../base/lock.h"
#include "../scan/scan.h"
#include "callbacks.h"
#include "describe.h"
#include "error_callback.h"
#include "failure.h"
#include "host.h"
#include "queued.h"
#include "uses.h"

enum { CL_LINK_PROGRAM_FAILURE = -17 };

HOT void record_create(struct call *call, word handle, struct creation made) {
    /* A destructor callback has been given the address that its release just freed. What it does with it is new. */
    if (UNLIKELY(token.route) && token.first == handle) token.route = NULL;
    uint64_t flags = (uint32_t)ARG(call, FLAGS) | (uint64_t)made.mark << TRACE_TAG_SHIFT;
    journal_append(
        &call->thread->writer, RECORD_CREATE,
        FIELDS(create, handle, call->site, made.parent, made.bytes, flags, journal_when(&call->thread->writer)));
    consider_watching(call, handle, made.bytes);
}

static void record_described(struct call *call, word handle) {
    int saved = errno;
    note_creation(call->row->kind, handle);
    record_create(call, handle, measure(call, handle));
    describe(call, handle);
    errno = saved;
}

word on_create(struct call *call) {
    if (UNLIKELY(!begin(call))) return forward(call);
    if (UNLIKELY(!uses_of[call->row->id].only_context || may_be_bad(ARG(call, PARENT)))) record_uses(call);
    bool is_over_host = ARG(call, FLAGS) & CL_MEM_USE_HOST_PTR && ARG(call, HOST);
    if (UNLIKELY(is_over_host)) scan_note_host_pointer(ARG(call, HOST));
    if (UNLIKELY(ARG(call, CALLBACK))) filter_error_callback(call);
    int32_t spare = CL_SUCCESS;
    const int32_t *error = HAS(call, ERRCODE) ? supply(&ARG(call, ERRCODE), &spare) : &spare;
    word handle = forward(call);
    if (UNLIKELY(!handle || *error != CL_SUCCESS)) {
        record_failed_create(call, handle, *error);
        return handle;
    }
    if (call->row->kind == KIND_BUFFER && call->row->operation == OP_CREATE && HAS(call, SIZE)) {
        /* The commonest create has nothing to describe. */
        record_create(call, handle, (struct creation){ARG(call, PARENT), ARG(call, SIZE), CREATION_NONE});
    } else {
        record_described(call, handle);
    }
    if (UNLIKELY(is_over_host)) watch_host_object(call, handle);
    return handle;
}

word on_array(struct call *call) {
    const word *handles = (const word *)ARG(call, LIST);
    if (!begin_using(call) || !handles) return forward_for_status(call);
    uint32_t spare = 0;
    const uint32_t *made = supply(&ARG(call, MADE), &spare);
    word status = forward_for_status(call);
    for (uint32_t i = 0; (int32_t)status == CL_SUCCESS && i < *made && i < (uint32_t)ARG(call, COUNT); i++)
        if (handles[i]) record_described(call, handles[i]);
    return status;
}

/* clLinkProgram's callback can see the program, and retain it, before the call returns. */
struct link {
    struct call call;
    void *callback;
    word data, program;
    struct lock lock;
    bool returned;
    int users;
};

static void leave_link(struct link *link) {
    if (__atomic_sub_fetch(&link->users, 1, __ATOMIC_ACQ_REL) == 0) free(link);
}

/* Records the program for whichever of the callback and the return comes first. */
static void see_program(struct link *link, word program) {
    if (!program || link->program || !(link->call.thread = recording_thread())) return;
    link->program = program;
    if (link->returned) {
        journal_append(&link->call.thread->writer, RECORD_UNOWNED, FIELDS(unowned, program));
    } else {
        record_described(&link->call, program);
        describe_options(&link->call, program);
    }
}

static void after_link(word program, word data) {
    struct link *link = (struct link *)data;
    void *callback = link->callback;
    data = link->data;
    lock(&link->lock);
    see_program(link, program);
    unlock(&link->lock);
    leave_link(link);
    run_callback(callback, program, data, 0, 0);
}

word on_link(struct call *call) {
    if (!begin_using(call)) return forward(call);
    int32_t spare = CL_SUCCESS;
    const int32_t *error = supply(&ARG(call, ERRCODE), &spare);
    watch_build_callback(call);
    struct link local, *link = ARG(call, CALLBACK) ? malloc(sizeof *link) : NULL;
    bool wrapped = link != NULL;
    if (!wrapped) link = &local;
    *link = (struct link){.call = *call, .callback = (void *)ARG(call, CALLBACK), .data = ARG(call, DATA), .users = 2};
    if (wrapped) {
        ARG(call, CALLBACK) = (word)after_link;
        ARG(call, DATA) = (word)link;
    }
    word program = forward(call);

    lock(&link->lock);
    see_program(link, program);
    link->returned = true;
    if (!program && link->program) journal_append(&call->thread->writer, RECORD_DISOWN, FIELDS(disown, link->program));
    unlock(&link->lock);
    if (program) describe_build(call, program, *error);
    record_build_outcome(call, program, *error);
    if (wrapped) {
        bool never_began = !program && *error != CL_LINK_PROGRAM_FAILURE;
        if (never_began) free(link);
        else leave_link(link);
    }
    return program;
}
