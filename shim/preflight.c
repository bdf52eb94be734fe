/* When bare LD_PRELOAD is a gate with files of its own, a wrong one stops the program before it starts, as
 * `cltrace run` does. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "internal/base/settings.h"
#include "internal/journal/record_gen.h"
#include "internal/journal/run.h"
#include "internal/launch/launch.h"
#include "start.h"

/* Any failure to check is left to the exit, where the files are read again. */
__attribute__((constructor)) static void check_gate_files(void) {
    start_library();
    const char *preload = getenv("LD_PRELOAD");
    bool is_preloaded = preload && strstr(preload, "libcltrace");
    /* Descendants are spared: they may start in another folder, and most never use OpenCL. */
    if (!settings.gates_with_files || !is_preloaded || !run.began_here || run.outer[0]) return;
    int saved = errno;
    if (launch_and_wait((const char *[]){TRACE_TASK_CHECK, NULL}) == TRACE_STATUS_MISUSE) _exit(TRACE_STATUS_MISUSE);
    errno = saved;
}
