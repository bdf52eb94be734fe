/* CPython's private structures, which are read directly: its API needs the GIL and can start a collection. */
#ifndef CLTRACE_PYTHON_H
#define CLTRACE_PYTHON_H

#include "python_java.h"

/* Byte offsets in one minor version's 64-bit build, named as in its headers. 0 where a version has no such
 * field, unless the field comes first. */
struct python_layout {
    uint16_t minor;
    bool is_free_threaded;
    uint16_t finalizing; /* in _PyRuntime */
    struct {
        uint16_t thread_id, current_frame, cframe, root_cframe, base_frame;
    } thread;
    struct {
        uint16_t current_frame, previous;
    } cframe;
    struct {
        uint16_t previous, code, instruction, owner, tlbc_index;
    } frame;
    struct {
        uint16_t firstlineno, filename, name, linetable, firsttraceable, size; /* from 3.11 the bytecode is at `size` */
        uint16_t tlbc;                                                         /* the threads' copies of it */
    } code;
    struct {
        uint16_t ascii, compact; /* where the characters start */
    } string;
    struct {
        uint16_t current_frame, frame; /* where _Py_DebugOffsets repeats the above */
    } published;
};

/* Not 3.8, which frees the frames of daemon threads at shutdown while they may be reading them. */
static const struct python_layout python_layouts[] = {
    {9, .finalizing = 16, .thread = {.thread_id = 176, .current_frame = 24},
     .frame = {.previous = 24, .code = 32, .instruction = 104},
     .code = {.firstlineno = 40, .filename = 104, .name = 112, .linetable = 120, .size = 176}, .string = {48, 72}},
    {10, .finalizing = 16, .thread = {.thread_id = 176, .current_frame = 24},
     .frame = {.previous = 24, .code = 32, .instruction = 96},
     .code = {.firstlineno = 40, .filename = 104, .name = 112, .linetable = 120, .size = 176}, .string = {48, 72}},
    {11, .finalizing = 24, .thread = {.thread_id = 152, .cframe = 56, .root_cframe = 336}, .cframe = {8, 16},
     .frame = {48, 32, 56, 69}, .code = {72, 112, 128, 136, 168, 184}, .string = {48, 72}},
    {12, .finalizing = 24, .thread = {.thread_id = 136, .cframe = 56, .root_cframe = 272}, .cframe = {0, 8},
     .frame = {8, 0, 56, 70}, .code = {68, 112, 128, 136, 176, 192}, .string = {40, 56}},
    {13, .published = {184, 232}, .thread = {.thread_id = 152, .current_frame = 72}, .frame = {8, 0, 56, 70},
     .code = {68, 112, 128, 136, 184, 200}, .string = {40, 56}},
    {14, .published = {208, 256}, .thread = {.thread_id = 152, .current_frame = 72}, .frame = {8, 0, 56, 74},
     .code = {68, 112, 128, 136, 192, 208}, .string = {40, 56}},
    {15, .published = {208, 320}, .thread = {.thread_id = 176, .current_frame = 72, .base_frame = 80},
     .frame = {8, 0, 56, 74}, .code = {68, 112, 128, 136, 192, 208}, .string = {40, 56}},
    {13, true, .published = {184, 232}, .thread = {.thread_id = 152, .current_frame = 72}, .frame = {8, 0, 56, 70},
     .code = {84, 128, 144, 152, 200, 216}, .string = {56, 72}},
    {14, true, .published = {208, 256}, .thread = {.thread_id = 152, .current_frame = 72}, .frame = {8, 0, 56, 78, 72},
     .code = {84, 128, 144, 152, 208, 232, 224}, .string = {56, 72}},
};

enum { PYTHON_LAYOUT_COUNT = sizeof python_layouts / sizeof *python_layouts };

/* The same in every supported version. A free-threaded build has two more words at the start of each object. */
enum { PYTHON_REFCOUNT = 0, PYTHON_TYPE = 8, PYTHON_LENGTH = 16, PYTHON_HASH = 24, PYTHON_CONTENT = 32 };

/* An object's address, moved so that those offsets apply. */
static inline const char *python_object(const struct python_layout *layout, const void *object) {
    return (const char *)object + (layout->is_free_threaded ? 16 : 0);
}

struct python_runtime {
    const struct python_layout *layout; /* NULL when there is no supported runtime */
    size_t layout_index;                /* each file has its own copy of python_layouts */
    const char *(*own_thread_state)(void);
    const void *finalizing; /* holds the state of the thread that is shutting Python down, or NULL */
    const void *code_type;
};

struct python_runtime python_find_runtime(void);

/* The source line of a two-byte code unit, or 0 if it has none. `*used` is how much of the table decided that. */
uint32_t python_line(unsigned minor, const unsigned char *table, size_t length, int first_line, int instruction,
                     size_t *used);

#endif
