#include "start.h"

#include <errno.h>
#include <pthread.h>

#include "exit.h"
#include "go_data.h"
#include "internal/base/fork.h"
#include "internal/base/message.h"
#include "internal/base/settings.h"
#include "internal/base/system.h"
#include "internal/journal/run.h"
#include "internal/scan/scan.h"
#include "internal/scope/scope.h"
#include "layer.h"
#include "shutdown.h"

static void start(void) {
    int saved = errno;
    fork_prepare();
    go_data_freeze();
    system_find_clock();
    settings_load();
    message_remember_files();
    if (!settings.duplicate) {
        run_join();
        scope_start();
        shutdown_prepare();
        if (settings.scan) scan_prepare();
        layer_enlist();
        exit_register();
    }
    errno = saved;
}

void start_library(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
}
