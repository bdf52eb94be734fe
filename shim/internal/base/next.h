/* For the functions of libc that cltrace stands in front of. */
#ifndef CLTRACE_NEXT_H
#define CLTRACE_NEXT_H

#include "base.h"
#include "loaded.h"

/* The real function of a name. Only the first call looks it up. */
static inline void *next_function(void **cache, const char *name) {
    if (!PEEK(*cache)) PUBLISH(*cache, loaded_next(name));
    return *cache;
}

/* The real function of a name, which has the type of ours. */
#define REAL(name)                                       \
    ({                                                   \
        static void *real;                               \
        (__typeof__(name) *)next_function(&real, #name); \
    })

#endif
