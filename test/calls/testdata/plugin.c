/* A plugin that is linked with an OpenCL library. The function that leaks is named by -DLEAK=. */
#include "case.h"

void LEAK(cl_context context) { need(clCreateBuffer(context, CL_MEM_READ_WRITE, 32, NULL, NULL)); }

void enter(void) {
    cl_context context = new_context();
    /* This call is never wrapped, so it goes to this plugin's own library. */
    ok(clGetContextInfo(context, CL_CONTEXT_DEVICES, 0, NULL, NULL));
    LEAK(context);
    ok(clReleaseContext(context));
}

/* Both scopes hold this plugin's private dependencies. */
void look_up(void) {
    cl_context context = new_context();
    void *scopes[] = {RTLD_DEFAULT, RTLD_NEXT};
    for (int i = 0; i < 2; i++) {
        need(dlsym(scopes[i], "clGetDeviceInfo") && !dlerror());
        __typeof__(clCreateBuffer) *create = dlsym(scopes[i], "clCreateBuffer");
        need(create && !dlerror() && create(context, CL_MEM_READ_WRITE, 16, NULL, NULL));
    }
    ok(clReleaseContext(context));
}

#ifdef BUSY_DESTRUCTOR
__attribute__((constructor)) static void start(void) { puts("constructed"); }

/* This runs after the destructor of the OpenCL library that was loaded before. */
__attribute__((destructor)) static void stop(void) {
    need(!dlsym(RTLD_DEFAULT, "clSVMAllocARM"));
    ok(dlclose(dlopen(NULL, RTLD_NOW)));
}
#endif

void clCreateCluster(void) {}
