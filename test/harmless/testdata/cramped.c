/* cramped SCENARIO: places where a program leaves little room for cltrace's wrappers of libc. */
#include "case.h"

#include <fcntl.h>
#include <sys/mman.h>

static char *volatile handlers_frame;

static void start_reporter(int number) {
    (void)number;
    if (handlers_frame) execlp("true", "true", NULL);
    handlers_frame = __builtin_frame_address(0);
}

/* A crash handler's stack of 8 KiB has about 4 left. The first signal shows how much this CPU's registers take. */
static void exec_from_handler(void) {
    enum { BYTES = 1 << 17, LEFT = 4096 };
    char *pages = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    need(sigaltstack(&(stack_t){.ss_sp = pages, .ss_size = BYTES}, NULL) == 0);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = start_reporter, .sa_flags = SA_ONSTACK}, NULL);
    raise(SIGUSR1);
    size_t used = (size_t)(pages + BYTES - handlers_frame), guard = BYTES / 2;
    need(mprotect(pages, guard, PROT_NONE) == 0);
    need(sigaltstack(&(stack_t){.ss_sp = pages, .ss_size = guard + LEFT + used}, NULL) == 0);
    raise(SIGUSR1);
}

static void in_child(void (*work)(void)) {
    if (fork() == 0) work(), _exit(1);
    int status;
    need(wait(&status) > 0 && status == 0);
}

static void leak(void) { new_buffer(NULL, 1); }

static void leak_and_leave(void) { leak(), _exit(0); }

static void fill_standard_error(void) {
    need(fcntl(2, F_SETFL, O_NONBLOCK) == 0);
    while (write(2, "................", 16) > 0) continue;
    need(fcntl(2, F_SETFL, 0) == 0);
}

/* As if a thread that copies the messages elsewhere had fallen behind. */
static void redirect_to_own_pipe(void) {
    int ends[2];
    need(pipe(ends) == 0 && dup2(ends[1], 2) == 2);
}

int main(int count, char **words) {
    need(count == 2);
    if (strcmp(words[1], "handler") == 0) {
        churn(NULL, 1);
        in_child(exec_from_handler);
        return 0;
    }
    if (strcmp(words[1], "own_pipe") == 0) redirect_to_own_pipe();
    if (strcmp(words[1], "child_leaks") == 0) in_child(leak_and_leave);
    else leak();
    fill_standard_error();
}
