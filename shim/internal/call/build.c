/* Builds of a program, which change no ownership and only add to its description. */
#include <errno.h>
#include <string.h>

#include "../base/settings.h"
#include "callbacks.h"
#include "describe.h"
#include "failure.h"
#include "quirks.h"
#include "uses.h"

enum { CL_PROGRAM_BINARY_SIZES = 0x1165, CL_PROGRAM_KERNEL_NAMES = 0x1168 };

static const char *options_of(const struct call *call) {
    return ARG(call, OPTIONS) ? (const char *)ARG(call, OPTIONS) : "";
}

void describe_options(const struct call *call, word program) {
    journal_detail(&call->thread->writer, program, KEY_BUILD_OPTIONS, options_of(call), strlen(options_of(call)));
}

/* With a callback, the build may be going on still, or the callback may have released the program. */
void describe_build(const struct call *call, word program, int32_t result) {
    int saved = errno;
    uint64_t outcome[] = {(uint64_t)result, call->row->id, ARG(call, CALLBACK) != 0};
    journal_detail(&call->thread->writer, program, KEY_BUILD_RESULT, outcome, sizeof outcome);
    if (result == CL_SUCCESS && !ARG(call, CALLBACK) && call->row->operation != OP_COMPILE &&
        !strstr(options_of(call), "-create-library")) {
        const struct provider *provider = call->route->provider;
        if (quirks_allow(OWN_ASK_KERNEL_NAMES))
            record_query(call->thread, provider, CALL_clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES,
                         KEY_KERNEL_NAMES);
        /* This can't wait for the exit: PoCL answers by running its compiler, whose destructors have run by then. */
        if (settings.ask_driver)
            record_query(call->thread, provider, CALL_clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES,
                         KEY_BINARY_SIZES);
    }
    errno = saved;
}

word on_build(struct call *call) {
    if (!begin_using(call)) return forward(call);
    watch_callback(call, ARG(call, OBJECT));
    watch_build_callback(call);
    describe_options(call, ARG(call, OBJECT));
    word status = forward(call);
    describe_build(call, ARG(call, OBJECT), (int32_t)status);
    record_build_outcome(call, ARG(call, OBJECT), (int32_t)status);
    journal_when(&call->thread->writer); /* samples memory, also in a loop that only builds */
    return status;
}
