#include "message.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <time.h>
#include <unistd.h>

#include "file.h"

enum { PATIENCE_SECONDS = 10, LOG_PATIENCE_SECONDS = 2 };

static struct stat standard_files[3];
static char error_target[1024];

void message_remember_files(void) {
    for (int fd = 1; fd <= 2; fd++) file_stat(fd, &standard_files[fd]);
    if (readlink("/proc/self/fd/2", error_target, sizeof error_target - 1) < 0) error_target[0] = '\0';
}

const char *first_standard_error(void) { return error_target; }

static struct stat log_file;
RESET_BY_FORK static int kept_copy; /* of standard error, or 0 */

void message_note_redirection(void) {
    int saved = errno;
    if (!file_stat(2, &log_file) || (S_ISCHR(log_file.st_mode) && log_file.st_rdev == makedev(1, 3))) /* /dev/null */
        log_file = (struct stat){0};
    errno = saved;
}

void message_keep_standard_error(void) {
    enum { LOWEST_FREE = 100 }; /* so that the program's next descriptors have the numbers that they would have had */
    if (!kept_copy && file_is_same(2, &standard_files[2])) kept_copy = fcntl(2, F_DUPFD_CLOEXEC, LOWEST_FREE);
}

int standard_descriptor(int stream) {
    if (file_is_same(stream, &standard_files[stream]) || (stream == 2 && file_is_same(2, &log_file))) return stream;
    return stream == 2 && kept_copy > 0 && file_is_same(kept_copy, &standard_files[2]) ? kept_copy : -1;
}

bool standard_error_is_redirected(void) { return !file_is_same(standard_descriptor(2), &standard_files[2]); }

/* The reader may be waiting for the program's end, or be one of its own threads, which are stopped at exit. So this
 * gives up on one that takes nothing for some seconds. The program may also have made the descriptor non-blocking. */
static bool write_while_read(int fd, const char *text, size_t size, int seconds) {
    while (size) {
        struct pollfd room = {.fd = fd, .events = POLLOUT};
        if (syscall(SYS_ppoll, &room, 1, &(struct timespec){seconds, 0}, NULL, 0) == 0) return false;
        long written = syscall(SYS_write, fd, text, size < PIPE_BUF ? size : PIPE_BUF); /* any room holds so much */
        if (written < 0 && (errno == EINTR || errno == EAGAIN)) continue;
        if (written <= 0) return false;
        text += written;
        size -= (size_t)written;
    }
    return true;
}

bool write_standard(int stream, const char *text, size_t size) {
    if (!size) return true;
    int fd = standard_descriptor(stream);
    if (fd < 0) return false;

    /* A closed pipe or a file at its size limit must not kill the program on our account. */
    sigset_t deadly, before;
    sigemptyset(&deadly);
    sigaddset(&deadly, SIGPIPE);
    sigaddset(&deadly, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &deadly, &before);
    bool is_log = !file_is_same(fd, &standard_files[stream]);
    errno = 0;
    bool written = S_ISREG((is_log ? log_file : standard_files[stream]).st_mode)
                       ? file_write(fd, text, size)
                       : write_while_read(fd, text, size, is_log ? LOG_PATIENCE_SECONDS : PATIENCE_SECONDS);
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
