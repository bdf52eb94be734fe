/* CPython's private structures, which are read in place: its API needs the GIL and can start a collection. */
#ifndef CLTRACE_PYTHON_H
#define CLTRACE_PYTHON_H

#include "python_java.h"

/* Byte offsets in one minor version's default 64-bit build, named as in its headers. 0 where a version has no such
 * field, unless the field comes first. */
struct python_layout {
    uint16_t minor;
    uint16_t finalizing; /* in _PyRuntime */
    struct {
        uint16_t thread_id, current_frame, cframe, root_cframe, base_frame;
    } thread;
    struct {
        uint16_t current_frame, previous;
    } cframe;
    struct {
        uint16_t previous, code, instruction, owner;
    } frame;
    struct {
        uint16_t firstlineno, filename, name, linetable, firsttraceable, size; /* from 3.11 the bytecode is at `size` */
    } code;
    struct {
        uint16_t ascii, compact; /* where the characters start */
    } string;
    struct {
        uint16_t current_frame, frame; /* where _Py_DebugOffsets repeats the above */
    } published;
};

/* The same in every supported version. */
enum { PYTHON_REFCOUNT = 0, PYTHON_TYPE = 8, PYTHON_LENGTH = 16, PYTHON_HASH = 24, PYTHON_CONTENT = 32 };

struct python_runtime {
    const struct python_layout *layout; /* NULL when there is no supported runtime */
    const char *(*own_thread_state)(void);
    const void *finalizing; /* holds the state of the thread that is shutting Python down, or NULL */
    const void *code_type;
};

struct python_runtime python_find_runtime(void);

/* The source line of a two-byte code unit, or 0 if it has none. `*used` is how much of the table decided that. */
uint32_t python_line(unsigned minor, const unsigned char *table, size_t length, int first_line, int instruction,
                     size_t *used);

#endif
