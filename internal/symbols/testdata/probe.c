#include <link.h>
#include <stdio.h>

#include "probe.h"

volatile int sink;

NOINLINE int probe(int line, const char *function) {
    unsigned long pc = (unsigned long)__builtin_return_address(0) - 1;
    return printf("%lu %d %s\n", pc - _r_debug.r_map->l_addr, line, function);
}
