/* A kernel's arguments. The follower keeps what each was set to, because a launch uses them all. */
#include "arguments.h"

#include <string.h>

#include "../base/settings.h"
#include "../scan/scan.h"
#include "blocks.h"
#include "failure.h"
#include "own.h"
#include "quirks.h"
#include "stop.h"
#include "uses.h"

enum {
    CL_INVALID_KERNEL_ARGS = -52,
    CL_KERNEL_NUM_ARGS = 0x1191,
    CL_KERNEL_ARG_ADDRESS_QUALIFIER = 0x1196,
    CL_KERNEL_ARG_TYPE_NAME = 0x1198,
    CL_KERNEL_ARG_NAME = 0x119a,
    CL_KERNEL_ARG_ADDRESS_LOCAL = 0x119c,
    CL_KERNEL_ARG_ADDRESS_PRIVATE = 0x119e,
    CL_KERNEL_EXEC_INFO_SVM_PTRS = 0x11b6,
    CL_KERNEL_EXEC_INFO_SVM_PTRS_ARM = 0x40b8,
    CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL = 0x4203,
};

enum { MAX_DESCRIBED = 256, MAX_NAME_BYTES = 60 };

HOT void record_argument(const struct call *call, word value, enum record_value sort) {
    append_argument(&call->thread->writer, ARG(call, OBJECT), call->site, ARG(call, INDEX), value, sort);
    stop_if_wrong(call);
}

void record_refused_launch(const struct call *call, int32_t status) {
    if (status != CL_INVALID_KERNEL_ARGS && !blames_handle(status)) return;
    journal_append(&call->thread->writer, RECORD_BAD_ARGUMENTS, FIELDS(bad_arguments, call->site));
    stop_if_wrong(call);
}

void record_refused_argument(const struct call *call, word value, int32_t status) {
    record_argument(call, blames_handle(status) ? value : 0, VALUE_REFUSED);
    record_failure(call, status);
}

HOT word set_argument(struct call *call, word value, enum record_value sort) {
    record_argument(call, value, sort);
    word status = forward(call);
    if (UNLIKELY((int32_t)status != CL_SUCCESS)) record_refused_argument(call, value, (int32_t)status);
    return status;
}

/* Setting a number on a living kernel is so common that its stack is found only if it fails. */
static word set_number(struct call *call) {
    if (UNLIKELY(may_be_bad(ARG(call, OBJECT)))) return on_use(call);
    word status = forward(call);
    if (UNLIKELY((int32_t)status != CL_SUCCESS) && begin(call)) {
        record_failure(call, (int32_t)status);
        end_call(call);
    }
    return status;
}

/* Only a value of a handle's size can replace a handle, except that NVIDIA's driver also takes one of no bytes. */
word on_set_argument(struct call *call) {
    word size = ARG(call, SIZE);
    if (size && size != sizeof(word)) return set_number(call);
    if (UNLIKELY(!begin(call))) return forward(call);
    if (UNLIKELY(settings.scan)) scan_note_host_pointer(ARG(call, VALUE)); /* Intel's GPU runtime keeps it */
    word value = 0;
    if (size && ARG(call, VALUE)) memcpy(&value, (const void *)ARG(call, VALUE), sizeof value);
    return set_argument(call, value, VALUE_UNSURE);
}

word on_set_pointer(struct call *call) {
    if (UNLIKELY(!begin(call))) return forward(call);
    word pointer = ARG(call, VALUE);
    return set_argument(call, pointer, is_surely_not_host(pointer, false) ? VALUE_SURE : VALUE_UNSURE);
}

word on_set_pointers(struct call *call) {
    if (!begin_using(call)) return forward(call);
    uint32_t what = (uint32_t)ARG(call, WHAT);
    bool is_list = what == CL_KERNEL_EXEC_INFO_SVM_PTRS || what == CL_KERNEL_EXEC_INFO_SVM_PTRS_ARM ||
                   what == CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL;
    struct use use = {.position = call->row->position[ROLE_VALUE], .kind = KIND_SVM};
    if (is_list && ARG(call, VALUE))
        record_list(call, use, (const word *)ARG(call, VALUE), ARG(call, SIZE) / sizeof(word));
    stop_if_wrong(call);
    return forward_for_status(call);
}

static bool ask_parameter(const struct provider *provider, word kernel, uint32_t index, uint32_t what, void *answer,
                          size_t room) {
    return CALL_UNRECORDED(provider, clGetKernelArgInfo, kernel, index, what, room, (word)answer, 0) == CL_SUCCESS;
}

/* The letter of a parameter in KEY_PARAMETERS, or 0 if the driver does not tell. */
static char sort_of_parameter(const struct provider *provider, word kernel, uint32_t index) {
    uint32_t space;
    if (!ask_parameter(provider, kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, &space, sizeof space)) return 0;
    if (space == CL_KERNEL_ARG_ADDRESS_LOCAL) return 'n';
    if (space != CL_KERNEL_ARG_ADDRESS_PRIVATE) return 'm';
    char type[MAX_NAME_BYTES];
    if (!ask_parameter(provider, kernel, index, CL_KERNEL_ARG_TYPE_NAME, type, sizeof type)) return 'n';
    if (strcmp(type, "sampler_t") == 0) return 's';
    return strcmp(type, "queue_t") == 0 ? 'q' : 'n';
}

/* A driver need not answer unless the program was built with -cl-kernel-arg-info. */
void describe_parameters(const struct call *call, word kernel) {
    const struct provider *provider = call->route->provider;
    char *text = call->thread->answer;
    _Static_assert(MAX_DESCRIBED * (1 + MAX_NAME_BYTES) < sizeof call->thread->answer, "the names must fit");
    uint32_t count = 0;
    if (!quirks_allow(OWN_ASK_PARAMETERS)) return;
    CALL_UNRECORDED(provider, clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS, sizeof count, (word)&count, 0);
    if (!count || count > MAX_DESCRIBED) return;

    text[count] = '\0';
    char *name = text + count + 1;
    for (uint32_t i = 0; i < count; i++) {
        if (!(text[i] = sort_of_parameter(provider, kernel, i))) return;
        if (text[i] == 'n' || !ask_parameter(provider, kernel, i, CL_KERNEL_ARG_NAME, name, MAX_NAME_BYTES))
            *name = '\0';
        name += strnlen(name, MAX_NAME_BYTES - 1) + 1;
    }
    journal_detail(&call->thread->writer, kernel, KEY_PARAMETERS, text, (size_t)(name - text));
}
