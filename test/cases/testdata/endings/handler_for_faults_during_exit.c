/* An exit handler mends a fault in the program's own signal handler, and the exit goes on. */
// status: 0
// never: crash
#include "case.h"
#include <sys/mman.h>

static char *page;

static void mend(int number, siginfo_t *info, void *context) {
    need(info->si_addr == page);
    mprotect(page, 1, PROT_WRITE);
}

static void at_exit(void) { *(volatile char *)page = 1, puts("mended"); }

int main(void) {
    ok(clReleaseContext(new_context()));
    page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = mend, .sa_flags = SA_SIGINFO}, NULL);
    atexit(at_exit);
}
