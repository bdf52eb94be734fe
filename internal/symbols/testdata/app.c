#include "probe.h"

#define TIMES8(x) x x x x x x x x

// With --gc-sections this is left at address 0, and is long enough to reach over main.
void dropped(void) { TIMES8(TIMES8(TIMES8(TIMES8(sink++;)))) }

static inline __attribute__((always_inline)) void inner(void) { HERE("inner"); }

static inline __attribute__((always_inline)) void middle(void) { inner(); }

static NOINLINE void cloned(int unused, int constant) {
    (void)unused;
    sink = constant;
    HERE("cloned");
}

static NOINLINE __attribute__((cold)) void rare(void) { HERE("rare"); }

NOINLINE void exported(int argc) {
    middle();
    if (argc == 1) {
        rare();
        HERE("exported");
    }
}

int main(int argc, char **argv) {
    (void)argv;
    exported(argc);
    cloned(argc, 7);
    HERE("main");
    return 0;
}
