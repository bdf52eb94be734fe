/* The library as a program. This is the only code that ever starts its Go runtime. */
#include <stdio.h>
#include <unistd.h>

#include "go_data.h"
#include "internal/base/libc.h"
#include "internal/launch/launch.h"

/* The runtime's constructor, which link.ld keeps from running at load. It is weak so that `go build ./...` works. */
extern void (*const go_init_slot[])(int, char **, char **) __attribute__((weak, visibility("hidden")));

extern int cltraceMain(char **words, char **environment);

enum { STATUS_CANNOT_RUN = 126 };

__attribute__((visibility("hidden"))) void run_as_program(long *stack) {
    int count = (int)stack[0] - LIBC_LINKER_WORDS;
    char **words = (char **)(stack + 1) + LIBC_LINKER_WORDS;
    launch_arrived();
    if (!go_data_prepare()) {
        perror("cannot relocate the library");
        _exit(STATUS_CANNOT_RUN);
    }
    go_init_slot[0](count, words, words + count + 1);
    _exit(cltraceMain(words, words + count + 1));
}
