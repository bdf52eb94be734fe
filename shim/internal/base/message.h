/* Writing to the program's standard output and standard error, without harm to the program. */
#ifndef CLTRACE_MESSAGE_H
#define CLTRACE_MESSAGE_H

#include "base.h"

#pragma GCC visibility push(hidden)

/* Notes which files they are at load. */
void message_remember_files(void);

/* What /proc called standard error at load: a path, or a name such as pipe:[123]. */
const char *first_standard_error(void);

/* Notes that the program has chosen the file that is now its standard error. */
void message_note_redirection(void);

/* Call this as exit begins. Many programs close standard error in a handler, which runs before ours. */
void message_keep_standard_error(void);

/* The descriptor through which to write stream 1 or 2. It is -1 if some unknown file has taken the stream's place. */
int standard_descriptor(int stream);

/* Whether that descriptor is missing for standard error, or leads elsewhere than at load. */
bool standard_error_is_redirected(void);

/* Writes to stream 1 or 2, and returns whether it could. */
bool write_standard(int stream, const char *text, size_t size);

/* Prints one line on standard error. */
void warn(const char *format, ...) __attribute__((format(printf, 1, 2)));

#pragma GCC visibility pop
#endif
