/* OpenCL functions that are not in the table. Any of them may make an object where a released one lay, and may hand it
 * out in any way. So each call is recorded, and the follower stops trusting what it knew of released addresses. */
#ifndef CLTRACE_UNKNOWN_H
#define CLTRACE_UNKNOWN_H

#include <stdbool.h>

#pragma GCC visibility push(hidden)

static inline bool is_opencl_name(const char *name) {
    return name[0] == 'c' && name[1] == 'l' && name[2] >= 'A' && name[2] <= 'Z';
}

/* Other libraries have names like OpenCL's too, and a name may be that of a variable. */
bool is_opencl_function(const void *address);

/* Looks for unknown functions that a module is linked with. Their calls go past us. */
void find_linked_unknowns(void);

/* The pointer to give the program instead of `real`. */
void *wrap_unknown(const char *name, void *real);

#pragma GCC visibility pop
#endif
