/* Calls of our own that would harm a right program on some drivers. docs/architecture.md lists all that we make. */
#ifndef CLTRACE_QUIRKS_H
#define CLTRACE_QUIRKS_H

#include "routes.h"

#pragma GCC visibility push(hidden)

enum own_call {
    OWN_ASK_PARAMETERS = 1 << 0,    /* clGetKernelArgInfo */
    OWN_ASK_KERNEL_NAMES = 1 << 1,  /* CL_PROGRAM_KERNEL_NAMES */
    OWN_WATCH_DESTRUCTION = 1 << 2, /* clSetMemObjectDestructorCallback */
    OWN_FREE_AT_EXIT = 1 << 3,      /* after the driver's destructors, anything but a clRelease* of OpenCL's core */
};

/* Call this for each new context, with one of its devices. What is unsafe there is given up for the whole process. */
void quirks_learn(const struct provider *provider, word platform, word device);

void quirks_forbid(unsigned own_calls);

bool quirks_allow(enum own_call call);

#pragma GCC visibility pop
#endif
