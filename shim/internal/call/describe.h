/* What an object is, recorded when it is made so that it survives a crash. internal/analyze/describe puts it into
 * words. */
#ifndef CLTRACE_DESCRIBE_H
#define CLTRACE_DESCRIBE_H

#include "enter.h"

#pragma GCC visibility push(hidden)

enum { MAX_DEVICES = 64 };
enum { CL_PLATFORM_NAME = 0x0902 };

struct image_desc {
    uint32_t type;
    size_t width, height, depth, array_size, row_pitch, slice_pitch;
    uint32_t mip_levels, samples;
    word over; /* the memory object whose storage the image shares, or 0 */
};

struct creation {
    word parent;
    uint64_t bytes;
    enum record_creation mark;
};

/* What the new object keeps alive, and the bytes that it owns. */
struct creation measure(const struct call *call, word handle);

void describe(const struct call *call, word handle);

/* The options come before the build's callback, which may free them, and the result after it. */
void describe_options(const struct call *call, word program);
void describe_build(const struct call *call, word program, int32_t result);

/* Makes a clGet*Info query. Returns the size of the answer, or 0 if there is none or it needs more room. */
size_t query(const struct provider *provider, enum call_id function, word handle, uint32_t name, void *value,
             size_t room);

/* Asks for a context's devices, and returns their number. */
size_t devices_of(const struct provider *provider, word context, word devices[MAX_DEVICES]);

/* Records the answer to a query as a detail. */
void record_query(struct thread *thread, const struct provider *provider, enum call_id function, word handle,
                  uint32_t name, enum record_key key);

static inline word first_of_list(const struct call *call) {
    return ARG(call, LIST) && (uint32_t)ARG(call, COUNT) ? *(const word *)ARG(call, LIST) : 0;
}

#pragma GCC visibility pop
#endif
