/* The signs by which the follower tells a kernel argument that is a handle from a number that only equals one. */
#ifndef CLTRACE_ARGUMENTS_H
#define CLTRACE_ARGUMENTS_H

#include "enter.h"

#pragma GCC visibility push(hidden)

enum { CL_INVALID_MEM_OBJECT = -38, CL_INVALID_SAMPLER = -41 };

static inline bool blames_handle(int32_t status) {
    return status == CL_INVALID_MEM_OBJECT || status == CL_INVALID_SAMPLER;
}

HOT void append_argument(struct writer *writer, word kernel, uint64_t site, word index, word value,
                         enum record_value sort) {
    uint64_t tagged = (uint32_t)index | (uint64_t)sort << TRACE_TAG_SHIFT;
    journal_append(writer, RECORD_ARGUMENT, FIELDS(argument, kernel, site, tagged, value));
}

/* Records the types and names of a new kernel's parameters, if the driver tells them. */
void describe_parameters(const struct call *call, word kernel);

/* Takes back the setting of an argument that the driver has refused. */
void record_refused_argument(const struct call *call, word value, int32_t status);

/* Records a failed launch, if its status blames the kernel's arguments. */
void record_refused_launch(const struct call *call, int32_t status);

#pragma GCC visibility pop
#endif
