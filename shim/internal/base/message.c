#include "message.h"

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "file.h"

static struct stat standard_files[3];

void message_remember_files(void) {
    for (int fd = 1; fd <= 2; fd++) fstat(fd, &standard_files[fd]);
}

bool is_standard_file(int fd) { return file_is_same(fd, &standard_files[fd]); }

bool write_standard(int fd, const char *text, size_t size) {
    if (!size) return true;
    if (!is_standard_file(fd)) return false;

    /* A closed pipe or a file at its size limit must not kill the program on our account. */
    sigset_t deadly, before;
    sigemptyset(&deadly);
    sigaddset(&deadly, SIGPIPE);
    sigaddset(&deadly, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &deadly, &before);
    bool written = file_write(fd, text, size);
    if (!written && (errno == EPIPE || errno == EFBIG))
        syscall(SYS_rt_sigtimedwait, &deadly, NULL, &(struct timespec){0, 0}, sizeof(uint64_t));
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return written;
}

void warn(const char *format, ...) {
    char line[1024] = "cltrace: ";
    size_t length = strlen(line);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + length, sizeof line - length - 1, format, arguments);
    va_end(arguments);
    for (; line[length]; length++)
        if ((unsigned char)line[length] < ' ') line[length] = '?';
    line[length++] = '\n';
    write_standard(2, line, length);
}
