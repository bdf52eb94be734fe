/* With -DPLUGIN, a plugin that makes a call for which cltrace allocates and frees a block. Otherwise a program that loads
 * it with dlmopen, and aborts if a block from there reaches its own allocator. */
#include "case.h"

#ifdef PLUGIN

static void CL_CALLBACK linked(cl_program program, void *data) { (void)program, (void)data; }

void work(volatile int *is_watching) {
    cl_context context = new_context();
    for (*is_watching = 0; *is_watching < 2; ++*is_watching) /* the first round lets the dynamic linker settle */
        need(!clLinkProgram(context, 0, NULL, "", 0, NULL, linked, NULL, NULL));
    *is_watching = 0;
    ok(clReleaseContext(context));
}

#else

static __thread volatile int is_watching;

void __libc_free(void *block);

void free(void *block) {
    if (block && is_watching) abort();
    __libc_free(block);
}

int main(int count, char **words) {
    void *plugin = dlmopen(LM_ID_NEWLM, words[count - 1], RTLD_NOW);
    need(plugin);
    ((void (*)(volatile int *))dlsym(plugin, "work"))(&is_watching);
}

#endif
