/* A mapping keeps its file's lock, except on overlayfs, where most containers have their temporary folder. There a
 * removed System V segment does the same job: it needs no descriptor, and goes when the process ends or calls exec. */
#include "alive.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <unistd.h>

#include "../base/file.h"

/* Ids are reused, after a restart or in another container, so the size tells one segment from another. */
static size_t size_of(const struct header *header) { return 1 + header->started % TRACE_SEGMENT_SIZES; }

static bool is_locked(int fd) { return flock(fd, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK; }

void alive_announce(const char *journal) {
    int fd = file_open(journal, O_RDONLY);
    bool lock_lasts = fd >= 0 && is_locked(fd);
    if (fd >= 0) file_close(fd);
    if (lock_lasts) return;
    struct header *header = trace.header;
    int id = shmget(IPC_PRIVATE, size_of(header), 0600);
    header->segment = (uint64_t)(uint32_t)id + 1; /* with no segment, readers look for the mapping instead */
    if (id < 0) return;
    void *segment = shmat(id, NULL, SHM_RDONLY);
    shmctl(id, IPC_RMID, NULL);
    if (segment != (void *)-1) madvise(segment, size_of(header), MADV_DONTFORK);
}

void alive_locate(struct header *header) {
    char boot[9] = "";
    file_slurp("/proc/sys/kernel/random/boot_id", boot, sizeof boot - 1);
    header->boot = strtoul(boot, NULL, 16);
    header->pid_namespace = file_inode("/proc/self/ns/pid");
    header->ipc_namespace = file_inode("/proc/self/ns/ipc");
    gethostname((char *)header->host, sizeof header->host - 1);
}
