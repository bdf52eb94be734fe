/* With -DLIBRARY, a library that leaks. Otherwise its user, who with an argument insists on having it in a gap. */
#include "case.h"

void leak_in_library(void);

#ifdef LIBRARY
void leak_in_library(void) { need(clCreateBuffer(NULL, 0, 1, NULL, NULL)); }
#else
__attribute__((section("far"))) char beyond_gap[1] = {1};

int main(int argc, char **argv) {
    (void)argv;
    char *inner = dlsym(RTLD_DEFAULT, "leak_in_library");
    if (argc > 1) need((char *)main < inner && inner < beyond_gap);
    ok(clReleaseMemObject(new_buffer(NULL, 1))); /* so that the program is known before the library */
    leak_in_library();
    return 0;
}
#endif
