/* A static program whose one system call is its exit. */
#include <unistd.h>

void _start(void) { _exit(0); }
