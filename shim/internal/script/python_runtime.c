/* Finds CPython in the process, and accepts only builds whose layout is known. */
#include "python.h"

#include "../base/loaded.h"
#include "script.h"

/* The x of a final release 3.x, or 0. Layouts still move in pre-releases. */
static unsigned minor_version(const struct loaded *module) {
    const unsigned long *number = loaded_symbol(module, "Py_Version");
    if (number) return *number >> 24 == 3 && (*number & 0xf0) == 0xf0 ? *number >> 16 & 0xff : 0;
    const char *(*describe)(void) = loaded_symbol(module, "Py_GetVersion");
    const char *text = describe ? describe() : "";
    if (strncmp(text, "3.", 2) != 0 || text[strspn(text, "0123456789.")] != ' ') return 0;
    return (unsigned)atoi(text + 2);
}

/* From 3.13 _PyRuntime starts with offsets meant for debuggers. They lack some that are needed here, but they show
 * whether a patch release has moved the others. */
enum { PUBLISHED_FREE_THREADED = 16, PUBLISHED_FINALIZING = 32 };

static bool agrees_with_published(const struct python_layout *layout, const char *state) {
    const uint64_t *frame = (const void *)(state + layout->published.frame);
    return memcmp(state, "xdebugpy", 8) == 0 &&
           FIELD(uint64_t, state, PUBLISHED_FREE_THREADED) == layout->is_free_threaded &&
           FIELD(uint64_t, state, layout->published.current_frame) == layout->thread.current_frame &&
           frame[0] == layout->frame.previous && frame[1] == layout->frame.code &&
           frame[2] == layout->frame.instruction && frame[4] == layout->frame.owner;
}

static bool is_debug_build(const struct loaded *module) { return loaded_symbol(module, "_Py_NegativeRefcount"); }

struct python_runtime python_find_runtime(void) {
    enum { TYPE_BASICSIZE = 32 };
    const struct python_runtime none = {0};
    /* Variables are looked up in every module, because a program that is not position-independent has its own copies.
     */
    struct python_runtime runtime = {.own_thread_state = loaded_find("PyGILState_GetThisThreadState"),
                                     .code_type = loaded_find("PyCode_Type")};
    const char *state = loaded_find("_PyRuntime");
    struct loaded module;
    if (!runtime.own_thread_state || !runtime.code_type || !state) return none;
    if (!loaded_at((uintptr_t)runtime.own_thread_state, &module) || is_debug_build(&module)) return none;

    unsigned minor = minor_version(&module);
    bool is_free_threaded = minor >= 13 && FIELD(uint64_t, state, PUBLISHED_FREE_THREADED);
    for (size_t i = 0; i < PYTHON_LAYOUT_COUNT; i++) {
        if (python_layouts[i].minor != minor || python_layouts[i].is_free_threaded != is_free_threaded) continue;
        runtime.layout = &python_layouts[i];
        runtime.layout_index = i;
    }
    const struct python_layout *layout = runtime.layout;
    if (!layout || FIELD(size_t, python_object(layout, runtime.code_type), TYPE_BASICSIZE) != layout->code.size)
        return none;
    if (layout->published.frame && !agrees_with_published(layout, state)) return none;
    runtime.finalizing =
        state + (layout->published.frame ? FIELD(uint64_t, state, PUBLISHED_FINALIZING) : layout->finalizing);
    return runtime;
}

bool python_present(void) { return python_find_runtime().layout != NULL; }
