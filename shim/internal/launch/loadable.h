/* Whether a program that is about to be started can have this library preloaded. If it cannot, its dynamic linker
 * prints an error, or refuses to start it. Everything here is safe in a child of vfork. */
#ifndef CLTRACE_LOADABLE_H
#define CLTRACE_LOADABLE_H

#include "../base/base.h"

#pragma GCC visibility push(hidden)

enum lookup { AS_NAMED, ON_PATH };

struct loadable {
    enum {
        LOADS_NEVER,   /* it is for another machine or C library, or is set-id, or the library is out of reach */
        LOADS_PERHAPS, /* it is static, or has another copy of our C library, which may be too old */
        LOADS_SURELY,
    } loads;
    bool uses_opencl; /* as far as its file shows. It is not looked for if the library surely loads */
};

/* What a program is taken for if its file cannot be read. */
#define ORDINARY_PROGRAM ((struct loadable){LOADS_SURELY, false})

struct loadable loadable_in(const char *program, enum lookup lookup);

#pragma GCC visibility pop
#endif
