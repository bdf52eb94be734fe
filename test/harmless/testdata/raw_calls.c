/* Calls of `syscall` that use all six arguments, fail, and take the thread's storage away. */
#include "case.h"

#include <asm/prctl.h>
#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>

int main(void) {
    FILE *file = tmpfile();
    need(file && pwrite(fileno(file), "x", 1, 4096) == 1);
    char *page = (char *)syscall(SYS_mmap, NULL, 1L, (long)PROT_READ, (long)MAP_SHARED, (long)fileno(file), 4096L);
    need(page != MAP_FAILED && *page == 'x');
    need(syscall(SYS_close, -1) == -1 && errno == EBADF);

    unsigned long storage;
    need(syscall(SYS_arch_prctl, ARCH_GET_FS, &storage) == 0);
    long gone = syscall(SYS_arch_prctl, ARCH_SET_FS, 0L), back = syscall(SYS_arch_prctl, ARCH_SET_FS, storage);
    need(gone == 0 && back == 0);
    churn(NULL, 1);
}
