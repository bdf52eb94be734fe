#include "complaint.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "../base/file.h"
#include "../base/settings.h"
#include "../base/system.h"
#include "record_gen.h"

/* This needs no descriptor and no space, and lasts if the CLI is killed. */
static bool empty_marker(void) {
    static char path[PATH_MAX];
    return make_path(path, "%s/" TRACE_MARKER_FILE, settings.run) && truncate(path, 0) == 0;
}

bool complaint_send(const char *text) {
    struct sockaddr_un cli = {.sun_family = AF_UNIX};
    int length =
        snprintf(cli.sun_path + 1, sizeof cli.sun_path - 1, TRACE_SOCKET_PREFIX "%.80s", base_name(settings.run));
    int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0) return false;
    socklen_t size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)length);
    bool sent = sendto(fd, text, strlen(text), MSG_NOSIGNAL, (struct sockaddr *)&cli, size) >= 0;
    file_close(fd);
    return sent;
}

__attribute__((used, section(TRACE_ALARM_SECTION))) static const uint32_t alarms[TRACE_ALARM_COUNT];

/* A sandbox with no network and no writable file still shares the library's own file with the CLI. A futex on a
 * mapped file is the same in every namespace, and the number that ends the run's name picks one. */
static void *our_alarm(void) {
    const char *dash = strrchr(base_name(settings.run), '-');
    return (void *)&alarms[(dash ? strtoul(dash + 1, NULL, 10) : 0) % TRACE_ALARM_COUNT];
}

bool alarm_has_listener(void) { return futex_has_waiter(our_alarm()); }

void alarm_raise(void) {
    for (int tries = 0; tries < 20 && futex_wake(our_alarm()) == 0; tries++) nap(5000);
}

void complain_to_cli(const char *why) {
    bool is_marked = empty_marker();
    if (!complaint_send(why) && !is_marked) alarm_raise();
}
