/* A driver with no platform, whose exit handler frees a block twice. */
#include <stdlib.h>
#include <string.h>

static void *volatile state;

static void shut_down(void) {
    free(state);
    free(state);
    state = NULL;
}

int clIcdGetPlatformIDsKHR(unsigned room, void **platforms, unsigned *count) {
    (void)room, (void)platforms;
    if (!state && (state = malloc(32))) atexit(shut_down);
    *count = 0;
    return -1001;
}

void *clGetExtensionFunctionAddress(const char *name) {
    return strcmp(name, "clIcdGetPlatformIDsKHR") ? NULL : (void *)clIcdGetPlatformIDsKHR;
}

int clGetPlatformInfo(void) { return -32; }
