/* Queries. A handle in a driver's answer is alive, even if the program has released all that we know to hold it. */
#include "failure.h"
#include "progress.h"
#include "uses.h"

static bool answers_with_handles(uint32_t what) {
    switch (what) {
    case 0x1042: /* CL_DEVICE_PARENT_DEVICE */
    case 0x1081: /* CL_CONTEXT_DEVICES */
    case 0x1090: /* CL_QUEUE_CONTEXT */
    case 0x1091: /* CL_QUEUE_DEVICE */
    case 0x1095: /* CL_QUEUE_DEVICE_DEFAULT */
    case 0x1106: /* CL_MEM_CONTEXT */
    case 0x1107: /* CL_MEM_ASSOCIATED_MEMOBJECT */
    case 0x1118: /* CL_IMAGE_BUFFER */
    case 0x1151: /* CL_SAMPLER_CONTEXT */
    case 0x1161: /* CL_PROGRAM_CONTEXT */
    case 0x1163: /* CL_PROGRAM_DEVICES */
    case 0x1193: /* CL_KERNEL_CONTEXT */
    case 0x1194: /* CL_KERNEL_PROGRAM */
    case 0x11d0: /* CL_EVENT_COMMAND_QUEUE */
    case 0x11d4: /* CL_EVENT_CONTEXT */
    case 0x1294: /* CL_COMMAND_BUFFER_QUEUES_KHR */
    case 0x1299: /* CL_COMMAND_BUFFER_CONTEXT_KHR */
    case 0x12a0: /* CL_MUTABLE_COMMAND_COMMAND_QUEUE_KHR */
    case 0x12a1: /* CL_MUTABLE_COMMAND_COMMAND_BUFFER_KHR */
    case 0x12a3: /* CL_MUTABLE_DISPATCH_KERNEL_KHR */
    case 0x2039: /* CL_SEMAPHORE_CONTEXT_KHR */
    case 0x2053: /* CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR */
    case 0x4054: /* CL_DEVICE_PARENT_DEVICE_EXT */
    case 0x4092: /* CL_ACCELERATOR_CONTEXT_INTEL */ return true;
    default: return false;
    }
}

word on_query(struct call *call) {
    const word *handles = (const word *)ARG(call, ANSWER);
    if (!begin_using(call)) return forward(call);
    if (asks_for_progress(call)) return query_progress(call);
    if (!handles || !answers_with_handles((uint32_t)ARG(call, WHAT))) return forward_for_status(call);
    size_t spare = ARG(call, ROOM);
    const size_t *size = supply(&ARG(call, ANSWERED), &spare);
    word status = forward_for_status(call);
    if ((int32_t)status != CL_SUCCESS) return status;
    size_t count = (*size < ARG(call, ROOM) ? *size : ARG(call, ROOM)) / sizeof *handles;
    for (size_t i = 0; i < count; i++)
        journal_append(&call->thread->writer, RECORD_LEND, FIELDS(lend, handles[i], LOAN_QUERY));
    return status;
}
