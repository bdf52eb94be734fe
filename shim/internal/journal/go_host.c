#include "go_host.h"

#include <string.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../base/loaded.h"
#include "../base/message.h"
#include "../base/settings.h"
#include "run.h"
#include "trace.h"

static bool has_text(const struct loaded *module, const ElfW(Phdr) * segment, const char *text) {
    return memmem((const void *)(module->bias + segment->p_vaddr), segment->p_filesz, text, strlen(text)) != NULL;
}

/* Go's build settings are in the data. They tell its programs from C programs that have Go code linked in. */
static bool is_go_program(const struct loaded *program) {
    FOR_EACH_HEADER(segment, program)
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_W &&
            (has_text(program, segment, "\t-buildmode=exe\n") || has_text(program, segment, "\t-buildmode=pie\n")))
            return true;
    return false;
}

bool go_host_found(void) {
    enum { GO_BUILD_ID = 4 };
    struct loaded program;
    size_t length;
    return loaded_at(getauxval(AT_PHDR), &program) && loaded_note(&program, "Go\0", GO_BUILD_ID, &length) &&
           is_go_program(&program);
}

void go_host_admit(void) {
    if (!trace.header->go_program) return;
    if (!settings.is_gate) {
        warn("pid %d is a Go program, which runs no exit handlers and so prints no report. "
             "Start it with `cltrace run`, or afterwards run: cltrace report %s",
             trace.pid, trace.folder);
        return;
    }
    warn("pid %d is a Go program, which runs no exit handlers, so CLTRACE_EXIT_CODE could never fail it. "
         "Start it with `cltrace run`",
         trace.pid);
    run_fail(run_is_first() ? run.outer : run.folder);
    syscall(SYS_exit_group, TRACE_STATUS_MISUSE);
}
