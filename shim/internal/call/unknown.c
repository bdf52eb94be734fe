#include "unknown.h"

#include <string.h>

#include "../base/environment.h"
#include "../base/loaded.h"
#include "enter.h"
#include "relay.h"

/* The signature is not known, so a relay passes on every register that can hold an argument, and the first words of the
 * stack. */
#define PARAMETERS                                                                                                  \
    word a, word b, word c, word d, word e, word f, word g, word h, word i, word j, word k, word l, word m, word n, \
        word o, word p, word q, word r, double s, double t, double u, double v, double w, double x, double y, double z
#define ARGUMENTS a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z

enum { MAX_NAME_BYTES = 128 };

/* A forked child keeps these, because it has the relays. */
static void *functions[RELAY_COUNT];
static char names[RELAY_COUNT][MAX_NAME_BYTES];

RESET_BY_FORK static bool has_been_called[RELAY_COUNT];

/* How many modules had been loaded when they were last searched. */
RESET_BY_FORK static uint64_t loads_searched;

static bool sounds_like_creator(const char *name) {
    return starts_with(name, "clCreate") || starts_with(name, "clImport") || starts_with(name, "clClone") ||
           (strstr(name, "Alloc") && !starts_with(name, "clGet"));
}

/* As clGetMLInterfaceV1QCOM does. We would not see the calls of what it hands out. */
static bool sounds_like_source_of_functions(const char *name) {
    return strstr(name, "Interface") || strstr(name, "FunctionAddress");
}

static void record_call(int change, word handle) {
    struct thread *thread = recording_thread();
    if (thread) journal_append(&thread->writer, RECORD_UNKNOWN_CALL, FIELDS(unknown_call, (uint64_t)change, handle));
}

static void record_name(const char *name) {
    struct thread *thread = recording_thread();
    size_t bytes = strnlen(name, MAX_NAME_BYTES);
    if (thread)
        journal_append_long(&thread->writer, RECORD_UNKNOWN_FUNCTION, FIELDS(unknown_function, bytes), name, bytes,
                            NULL, 0);
}

/* A call that never ends stands for all those that we will not see. */
static void record_unwatched(const char *name) {
    record_name(name);
    record_call(1, 0);
}

/* Bindings fetch every function that they know of, so a function counts only once it is called. */
static void record_first_call(const char *name) {
    if (sounds_like_source_of_functions(name)) record_unwatched(name);
    else if (sounds_like_creator(name) || starts_with(name, "clEnqueue")) record_name(name);
}

static __attribute__((noinline)) word call_unknown(PARAMETERS, int number) {
    record_call(1, a);
    if (!__atomic_exchange_n(&has_been_called[number], true, __ATOMIC_RELAXED)) record_first_call(names[number]);
    word result = ((word(*)(PARAMETERS))functions[number])(ARGUMENTS);
    struct thread *thread = recording_thread();
    if (thread && result && sounds_like_creator(names[number]))
        journal_append(&thread->writer, RECORD_UNOWNED, FIELDS(unowned, result));
    record_call(-1, result);
    return result;
}

#define DEFINE_RELAY(number) \
    static word relay_##number(PARAMETERS) { return call_unknown(ARGUMENTS, number); }
#define LIST_RELAY(number) relay_##number,

EACH_RELAY(DEFINE_RELAY)

static void *const relays[RELAY_COUNT] = {EACH_RELAY(LIST_RELAY)};

void *wrap_unknown(const char *name, void *real) {
    int number = relay_number(functions, real);
    if (number < 0) {
        record_unwatched(name);
        return real;
    }
    memcpy(names[number], name, strnlen(name, MAX_NAME_BYTES - 1));
    return relays[number];
}

static bool is_opencl_library(const struct loaded *module) {
    return loaded_symbol(module, "clGetPlatformIDs") || loaded_symbol(module, "clGetExtensionFunctionAddress");
}

bool is_opencl_function(const void *address) {
    struct loaded module;
    return loaded_at((uintptr_t)address, &module) && loaded_segment(&module, (uintptr_t)address)->p_flags & PF_X &&
           is_opencl_library(&module);
}

static void note_if_unknown(const char *name) {
    if (!is_opencl_name(name) || row_named(name)) return;
    const void *function = loaded_find(name);
    if (function && is_opencl_function(function)) record_unwatched(name);
}

/* An OpenCL library's imports are its own business. */
static bool search_module(const struct loaded *module, void *unused) {
    (void)unused;
    if (!is_opencl_library(module)) loaded_each_undefined(module, note_if_unknown);
    return false;
}

void find_linked_unknowns(void) {
    uint64_t loads = loaded_tally().loads;
    if (__atomic_exchange_n(&loads_searched, loads, __ATOMIC_RELAXED) != loads) loaded_each(search_module, NULL);
}
