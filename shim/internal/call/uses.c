#include "uses.h"

#include <string.h>

#include "../unwind/readable.h"
#include "blocks.h"
#include "describe.h"
#include "failure.h"
#include "stop.h"

enum { MAX_LISTED = MAX_TAIL_BYTES / sizeof(word) };

RESET_BY_FORK uint8_t life_filter[1 << LIFE_FILTER_BITS];

void record_list(const struct call *call, struct use use, const word *items, size_t count) {
    struct writer *writer = &call->thread->writer;
    if (use.kind == KIND_SVM) {
        for (const word *item = items; item < items + count; item++) {
            bool is_sure = is_surely_not_host(*item, use.may_be_host);
            journal_append(writer, RECORD_USE_POINTER, FIELDS(use_pointer, call->site, use.position, *item, is_sure));
        }
        return;
    }
    for (size_t piece; count; count -= piece, items += piece) {
        piece = count < MAX_LISTED ? count : MAX_LISTED;
        journal_append_long(writer, RECORD_USE_LIST, FIELDS(use_list, call->site, use.position, use.kind), items,
                            piece * sizeof *items, NULL, 0);
    }
}

static void record_other_use(const struct call *call, struct use use) {
    const word *argument = &call->arguments[use.position];
    if (!*argument) return;
    if (use.length_at) record_list(call, use, (const word *)*argument, (uint32_t)call->arguments[use.length_at]);
    else record_list(call, use, argument, 1);
}

/* Another tool that lies between our wrapper and the driver makes calls of its own, such as to ask for the count of an
 * object whose release we have recorded already. The program's callbacks run with no token. */
static bool is_inside_another_call(const struct call *call) { return token.route && call->caller.sp < token.sp; }

HOT void record_handles(const struct call *call, const uint8_t *positions, unsigned count) {
    uint64_t words[1 + MAX_HANDLES] = {call->site};
    for (unsigned i = 0; i < count; i++) words[1 + i] = call->arguments[positions[i]];
    journal_append(&call->thread->writer, RECORD_USE, words, 1 + count);
}

void record_uses(const struct call *call) {
    if (UNLIKELY(is_inside_another_call(call))) return;
    const struct uses *uses = &uses_of[call->row->id];
    /* A record whose length is known to the compiler is written faster. */
    if (uses->handle_count == 1) record_handles(call, uses->handles, 1);
    else if (uses->handle_count == 2) record_handles(call, uses->handles, 2);
    else if (uses->handle_count) record_handles(call, uses->handles, uses->handle_count);
    for (unsigned i = 0; i < uses->other_count; i++) record_other_use(call, uses->others[i]);

    const struct image_desc *shape = (const struct image_desc *)ARG(call, SHAPE);
    if (shape && shape->over)
        record_list(call, (struct use){.position = call->row->position[ROLE_SHAPE], .kind = KIND_BUFFER}, &shape->over,
                    1);
    stop_if_wrong(call);
}

bool begin_using(struct call *call) {
    if (UNLIKELY(!begin(call))) return false;
    record_uses(call);
    return true;
}

word on_use(struct call *call) {
    begin_using(call);
    return forward_for_status(call);
}

/* Version 0.9.5 of cl_khr_command_buffer put a list of properties before a command's first buffer or pointer. No
 * property is defined for these commands, so the list is NULL or empty, and anything else is the older form. */
static bool lacks_added_parameter(const struct call *call) {
    word list = ARG(call, ADDED);
    return list && (list % sizeof(word) || !readable_now(list) || *(const word *)list);
}

word on_record(struct call *call) {
    if (!begin(call)) return forward(call);
    struct call newer = *call;
    if (lacks_added_parameter(call)) {
        unsigned at = call->row->position[ROLE_ADDED];
        memcpy(&newer.arguments[at + 1], &call->arguments[at], (call->row->arity - at) * sizeof(word));
    }
    record_uses(&newer);
    word status = forward_for_status(call);
    if ((int32_t)status == CL_SUCCESS && HAS(call, KERNEL))
        journal_append(&call->thread->writer, RECORD_RECORDED_LAUNCH,
                       FIELDS(recorded_launch, call->arguments[1], ARG(call, KERNEL)));
    return status;
}
