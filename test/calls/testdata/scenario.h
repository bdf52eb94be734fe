/* A test program is a set of scenarios, of which its first argument picks one. The others are in `arguments`. */
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include "case.h"

#define extension_of(platform, name) ((__typeof__(name) *)clGetExtensionFunctionAddressForPlatform(platform, #name))
#define extension(name) extension_of(platform(), name)
#define symbol(library, name) ((__typeof__(name) *)dlsym(library, #name))

static struct scenario {
    const char *name;
    void (*run)(void);
} scenarios[32], *scenarios_end = scenarios;

static char **arguments;

#define SCENARIO(name)                                                                                       \
    static void name(void);                                                                                  \
    __attribute__((constructor)) static void list_##name(void) { *scenarios_end++ = (struct scenario){#name, name}; } \
    static void name(void)

int main(int argc, char **argv) {
    need(argc > 1);
    arguments = argv + 2;
    struct scenario *chosen = scenarios;
    while (chosen < scenarios_end && strcmp(chosen->name, argv[1]) != 0) chosen++;
    need(chosen < scenarios_end);
    chosen->run();
}
