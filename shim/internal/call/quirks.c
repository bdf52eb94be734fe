#include "quirks.h"

#include <stdlib.h>
#include <string.h>

#include "describe.h"

enum { CL_PLATFORM_VERSION = 0x0901, CL_DRIVER_VERSION = 0x102d };
enum { MAX_TEXT_BYTES = 512 };

#define VERSION(major, minor) ((major)*1000L + (minor))

static unsigned forbidden;

void quirks_forbid(unsigned own_calls) { __atomic_or_fetch(&forbidden, own_calls, __ATOMIC_RELEASE); }

bool quirks_allow(enum own_call call) { return !(PEEK(forbidden) & call); }

/* The MAJOR.MINOR that follows some words in a text, or 0. */
static long version_after(const char *words, const char *text) {
    char *at = strstr(text, words);
    if (!at) return 0;
    long major = strtol(at + strlen(words), &at, 10);
    return *at == '.' ? VERSION(major, strtol(at + 1, NULL, 10)) : 0;
}

/* The text is empty if the driver does not answer. */
static const char *ask(const struct provider *provider, enum call_id function, word handle, uint32_t name,
                       char text[MAX_TEXT_BYTES]) {
    text[query(provider, function, handle, name, text, MAX_TEXT_BYTES - 1)] = '\0';
    return text;
}

void quirks_learn(const struct provider *provider, word platform, word device) {
    char text[MAX_TEXT_BYTES];
    ask(provider, CALL_clGetPlatformInfo, platform, CL_PLATFORM_VERSION, text);

    /* A loader jumps through a driver's table without looking, even if the driver is older than the function. */
    long opencl = version_after("OpenCL ", text);
    if (opencl < VERSION(1, 1)) quirks_forbid(OWN_WATCH_DESTRUCTION);
    if (opencl < VERSION(1, 2)) quirks_forbid(OWN_ASK_PARAMETERS | OWN_ASK_KERNEL_NAMES);

    /* It frees an object that has a destructor callback only on its one callback thread, which may be busy for long. */
    if (version_after("PoCL ", text) >= VERSION(7, 0)) quirks_forbid(OWN_WATCH_DESTRUCTION);

    ask(provider, CALL_clGetPlatformInfo, platform, CL_PLATFORM_NAME, text);
    if (!strstr(text, "Intel") || !strstr(text, "Graphics")) return;

    /* Intel's GPU runtime waits for the device in the last release of an object that has a destructor callback. */
    quirks_forbid(OWN_WATCH_DESTRUCTION);

    /* Its destructor deletes the platform, and what manages memory. Only its releases allow for that. */
    quirks_forbid(OWN_FREE_AT_EXIT);

    /* Before 23.43 it answers from a list that may be empty: for a zebin binary, or after a program's second build. */
    if (version_after("", ask(provider, CALL_clGetDeviceInfo, device, CL_DRIVER_VERSION, text)) < VERSION(23, 43))
        quirks_forbid(OWN_ASK_PARAMETERS);
}
