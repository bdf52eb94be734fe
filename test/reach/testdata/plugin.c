/* A plugin that is linked with an OpenCL library. The function that leaks is named by -DLEAK=. */
#include "case.h"

void LEAK(cl_context context) { need(clCreateBuffer(context, CL_MEM_READ_WRITE, 32, NULL, NULL)); }

void enter(void) {
    cl_context context = new_context();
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

void clCreateCluster(void) {}
