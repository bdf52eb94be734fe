/* A program that is not linked with OpenCL, and finds it at run time. */
#include "scenario.h"

/* These let the other scenarios be built for another C library. */
#ifndef __GLIBC__
#define RTLD_DEEPBIND 0
#define dlvsym(library, name, version) dlsym(library, name)
#endif

static void *library;

static void *open_library(const char *path, int flags) {
    void *opened = dlopen(path, RTLD_NOW | flags);
    need(opened);
    return opened;
}

#define call(name) ((__typeof__(name) *)find(#name))

/* Makes 1 context, 1 queue, 1 event and 2 buffers, and leaks the event and a buffer. */
static void work(void *(*find)(const char *)) {
    cl_platform_id first;
    cl_device_id id;
    cl_event event;
    size_t digits;
    ok(call(clGetPlatformIDs)(1, &first, NULL));
    ok(call(clGetDeviceIDs)(first, CL_DEVICE_TYPE_ALL, 1, &id, NULL));
    cl_context context = call(clCreateContext)(NULL, 1, &id, NULL, NULL, NULL);
    cl_command_queue queue = call(clCreateCommandQueueWithProperties)(context, id, NULL, NULL);
    cl_mem buffer = call(clCreateBuffer)(context, CL_MEM_READ_WRITE, 64, NULL, NULL);
    const size_t origin[] = {0, 0, 0}, region[] = {1, 1, 1};
    ok(call(clEnqueueReadBufferRect)(queue, buffer, CL_TRUE, origin, origin, region, 1, 2, 3, 6, &digits, 0, NULL, &event));
    ok(call(clRetainMemObject)(buffer));
    for (int i = 0; i < 2; i++) ok(call(clReleaseMemObject)(buffer));
    need(call(clCreateBuffer)(context, CL_MEM_READ_WRITE, 512, NULL, NULL));
    ok(call(clReleaseCommandQueue)(queue));
    ok(call(clReleaseContext)(context));
}

static void *by_name(const char *name) { return dlsym(library, name); }

static void *by_version(const char *name) {
    void *found = dlvsym(library, name, "OPENCL_1.0");
    if (!found) found = dlvsym(library, name, "OPENCL_1.1");
    return found ? found : dlvsym(library, name, "OPENCL_2.0");
}

SCENARIO(with_dlsym) {
    library = open_library(arguments[0], RTLD_LOCAL);
    work(by_name);
}

SCENARIO(with_no_layers) {
    unsetenv("OPENCL_LAYERS");
    with_dlsym();
}

SCENARIO(with_dlvsym) {
    library = open_library(arguments[0], RTLD_LOCAL);
    need(!dlvsym(library, "clCreateBuffer", "OPENCL_0.1") && dlerror());
    work(by_version);
}

static void work_in_scope(void *scope) {
    library = scope;
    need(!by_name("clCreateBuffer") && dlerror());
    open_library(arguments[0], RTLD_LOCAL);
    need(!by_name("clCreateBuffer") && dlerror());
    open_library(arguments[0], RTLD_GLOBAL);
    need(by_name("clCreateBuffer") && !dlerror());
    need(!by_name("clSVMAllocARM") && dlerror());
    work(by_name);
}

SCENARIO(in_default_scope) { work_in_scope(RTLD_DEFAULT); }
SCENARIO(in_next_scope) { work_in_scope(RTLD_NEXT); }
SCENARIO(in_program_scope) { work_in_scope(open_library(NULL, 0)); }

SCENARIO(missing_names) {
    library = open_library(arguments[0], RTLD_LOCAL);
    const char *names[] = {"clSVMAllocARM", "clCreateNothing", "clNothing"};
    for (int i = 0; i < 3; i++) {
        need(!dlsym(library, names[i]));
        puts(dlerror());
        need(!dlsym(RTLD_DEFAULT, names[i]));
        puts(strstr(dlerror(), i ? "/" : "undefined"));
    }
    work(by_name);
}

SCENARIO(reopened) {
    for (int i = 0; i < 3; i++) {
        library = open_library(arguments[0], RTLD_LOCAL);
        work(by_name);
        ok(dlclose(library));
    }
}

static void run_plugin(void *plugin, const char *entry) {
    void (*function)(void) = (void (*)(void))dlsym(plugin, entry);
    need(function);
    function();
}

SCENARIO(plugins_together) {
    void *plugins[] = {open_library(arguments[0], RTLD_LOCAL), open_library(arguments[1], RTLD_LOCAL)};
    for (int i = 0; i < 4; i++) run_plugin(plugins[i % 2], "enter");
}

SCENARIO(plugin_looks_up) { run_plugin(open_library(arguments[0], RTLD_LOCAL), "look_up"); }
SCENARIO(deep_bound_plugin) { run_plugin(open_library(arguments[0], RTLD_DEEPBIND), "enter"); }

/* The first argument is an OpenCL library, which is kept open so that the plugins take turns at one address. */
SCENARIO(plugins_in_turn) {
    open_library(arguments[0], RTLD_LOCAL);
    void *entries[5];
    for (int i = 0; i < 5; i++) {
        void *plugin = open_library(arguments[1 + i % 2], RTLD_LOCAL);
        entries[i] = dlsym(plugin, "enter");
        run_plugin(plugin, "enter");
        ok(dlclose(plugin));
        need(!dlopen(arguments[1 + i % 2], RTLD_NOW | RTLD_NOLOAD));
    }
    need(entries[3] == entries[4]);
}

/* A library that is not OpenCL, though its names look like it, can be unloaded. */
SCENARIO(look_alike) {
    void *other = open_library(arguments[1], RTLD_LOCAL);
    Dl_info owner;
    need(dladdr(dlsym(other, "clCreateCluster"), &owner) && strcmp(owner.dli_fname, arguments[1]) == 0);
    ok(dlclose(other));
    need(!dlopen(arguments[1], RTLD_NOW | RTLD_NOLOAD));
    with_dlsym();
}

#pragma weak clGetPlatformIDs

SCENARIO(weak_reference) {
    cl_uint count = 0;
    puts(clGetPlatformIDs && clGetPlatformIDs(0, NULL, &count) == CL_SUCCESS && count ? "OpenCL" : "no OpenCL");
}
