/* Built twice, with the same code addresses and frames of different sizes. */
#include "harness.h"

void plugin_link(const struct link *link) {
    volatile char space[FRAME_SIZE];
    space[0] = 0;
    CALL_NEXT(link);
    (void)space[0];
}

/* In a library that the program links, this is called from the dynamic linker's entry point. */
__attribute__((constructor)) static void at_load(void) { RUN({walk_both, 0}); }
