/* Python and Java frames of the calling thread. */
#ifndef CLTRACE_SCRIPT_H
#define CLTRACE_SCRIPT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { SCRIPT_MAX_FRAMES = 128 };

enum script_language { SCRIPT_PYTHON = 1, SCRIPT_JAVA = 2, SCRIPT_JIT = 3 };

struct script_frame {
    uint32_t id; /* from script_intern */
    /* An address in the native frame of the interpreter that runs this frame, which sorts it among the native
     * frames. UINTPTR_MAX sorts it after all of them. */
    uintptr_t anchor;
};

/* Gives each distinct frame a number above 0, and records it in the trace; 0 means that there is no room. The text is
 * UTF-8. It takes a lock and hashes the text, so readers cache the answer. */
typedef uint32_t script_intern(enum script_language language, const char *function, size_t function_length,
                               const char *file, size_t file_length, uint32_t line);

/* What one thread needs to read one language's frames. */
struct script_reader {
    script_intern *intern;
    uint32_t epoch; /* changes when numbers or code addresses go stale: after a fork or a dlclose */
    void *cache;    /* NULL at first. It is never freed, because it passes to a new thread when this one ends. */
};

/* Each `_present` looks for a supported runtime in the process. It is slow, and is called only now and then.
 * Each `_frames` is called only after its `_present` said yes. It writes the calling thread's frames, innermost first,
 * and returns how many, at most `room`. */
bool python_present(void);
size_t python_frames(struct script_reader *reader, struct script_frame *out, size_t room);
bool java_present(void);
size_t java_frames(struct script_reader *reader, struct script_frame *out, size_t room);

/* What the follower needs to read Python's objects. The state is 0 for a version whose objects it cannot read. */
struct python_interpreter {
    uint64_t state, minor;
};

/* Makes Python call a function before the exit handlers that it has so far. The calling thread must have Python frames,
 * and need not have the GIL. */
struct python_interpreter python_at_shutdown(void (*call)(void));

#endif
