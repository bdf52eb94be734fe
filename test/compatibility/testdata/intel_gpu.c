/* intel_gpu binary FILE | kept | blocks | tracing: programs for Intel's GPU runtime. */
#include "case.h"

#include <semaphore.h>

#define extension(name) ((__typeof__(name) *)clGetExtensionFunctionAddressForPlatform(platform(), #name))

cl_int clCreateTracingHandleINTEL(cl_device_id device, void (*callback)(void), void *data, void **handle);
cl_int clDestroyTracingHandleINTEL(void *handle);

cl_context context;

static void use_binary(const char *path) {
    static unsigned char bytes[1 << 20];
    size_t size = fread(bytes, 1, sizeof bytes, fopen(path, "r"));
    cl_program program =
        clCreateProgramWithBinary(context, 1, &(cl_device_id){device()}, &size, &(const unsigned char *){bytes}, NULL, NULL);
    ok(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    cl_kernel kernel;
    ok(clCreateKernelsInProgram(program, 1, &kernel, NULL));
    ok(clReleaseKernel(kernel));
    ok(clReleaseProgram(program));
}

cl_kernel kernel;
cl_command_queue queue;
static sem_t is_ready;

static void *lose_buffer(void *unused) {
    new_buffer(context, 1);
    return unused;
}

/* Only this thread's stack leads to the jobs, and the driver has a pointer into each. */
static void *hold_jobs(void *unused) {
    struct job {
        char pixels[64];
        cl_mem buffer;
    } *volatile jobs[] = {malloc(sizeof **jobs), malloc(sizeof **jobs)};
    jobs[0]->buffer = new_buffer(context, 64);
    for (int i = 0; i < 2; i++) ok(clSetKernelArg(kernel, 0, sizeof(cl_mem), &jobs[0]->buffer));
    jobs[1]->buffer = new_buffer(context, 64);
    cl_event never = clCreateUserEvent(context, NULL);
    ok(clEnqueueWriteBuffer(queue, jobs[1]->buffer, CL_FALSE, 0, 64, jobs[1]->pixels, 1, &never, NULL));
    sem_post(&is_ready);
    while (pause()) __asm__ volatile("" : : "r"(never));
    return unused;
}

static void keep_on_a_stack(void) {
    cl_program program = new_program(context);
    kernel = clCreateKernel(program, "blur", NULL);
    queue = new_queue(context);
    ok(clReleaseProgram(program));
    pthread_t thread;
    need(sem_init(&is_ready, 0, 0) == 0 && pthread_create(&thread, NULL, hold_jobs, NULL) == 0);
    while (sem_wait(&is_ready)) continue;
    need(pthread_create(&thread, NULL, lose_buffer, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

static void announce(cl_context gone, void *unused) {
    (void)gone, (void)unused;
    puts("context destroyed");
}

static void leak_blocks(void) {
    ok(clSetContextDestructorCallback(context, announce, NULL));
    need(extension(clHostMemAllocINTEL)(context, NULL, 64, 0, NULL));
    need(extension(clSharedMemAllocINTEL)(context, device(), NULL, 64, 0, NULL));
    need(clSVMAlloc(context, CL_MEM_READ_WRITE, 64, 0));
    ok(clRetainContext(context));
}

int main(int argc, char **argv) {
    need(argc > 1);
    context = new_context();
    if (strcmp(argv[1], "binary") == 0) use_binary(argv[2]);
    if (strcmp(argv[1], "kept") == 0) keep_on_a_stack();
    if (strcmp(argv[1], "blocks") == 0) leak_blocks();
    if (strcmp(argv[1], "tracing") == 0) {
        void *handle;
        ok(extension(clCreateTracingHandleINTEL)(device(), abort, NULL, &handle));
        ok(extension(clDestroyTracingHandleINTEL)(handle));
    }
    ok(clReleaseContext(context));
}
