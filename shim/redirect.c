/* A program that puts another file in the place of its standard error means that file to get messages, and ours too.
 * One that merely closes the descriptor may find a data file there next, which we must not write to. */
#undef _FILE_OFFSET_BITS /* it would rename freopen */
#include <stdio.h>
#include <unistd.h>

#include "internal/base/message.h"
#include "internal/base/next.h"
#include "internal/journal/trace.h"
#include "sandbox.h"

static int noted(int fd) {
    if (fd == 2 && !may_be_sandboxed() && !is_vfork_child()) message_note_redirection();
    return fd;
}

static FILE *noted_stream(FILE *stream) {
    if (stream == stderr) noted(2);
    return stream;
}

EXPORT int dup2(int from, int to) { return noted(REAL(dup2)(from, to)); }

EXPORT int dup3(int from, int to, int flags) { return noted(REAL(dup3)(from, to, flags)); }

EXPORT FILE *freopen(const char *path, const char *mode, FILE *stream) {
    return noted_stream(REAL(freopen)(path, mode, stream));
}

#ifdef __GLIBC__
EXPORT FILE *freopen64(const char *path, const char *mode, FILE *stream) {
    return noted_stream(REAL(freopen64)(path, mode, stream));
}
#endif
