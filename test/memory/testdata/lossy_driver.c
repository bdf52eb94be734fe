/* Stands in for a driver that loses 512 KiB at a time, where LOSE says:
 *   heap, mapping  in each launch
 *   device         likewise. The device's figure goes into the file NVIDIACTL, which nvml.c reads
 *   container      the same, under a pid that no process here has
 *   build          in each build
 *   recycled       nowhere: each launch frees the small blocks that it takes
 *   warm-up        in each of the first launches, and then ever more rarely, as a compiler's cache does */
#include "case.h"
#include <fcntl.h>
#include <stdint.h>
#include <sys/mman.h>

enum { LOST_BYTES = 512 << 10, NO_SUCH_PID = 1 << 30 };

void *volatile lost;

static int loses(const char *where) { return !strcmp(getenv("LOSE"), where); }

static void lose_on_heap(void) { lost = memset(malloc(LOST_BYTES), 1, LOST_BYTES); }

static void lose_on_device(pid_t pid) {
    static int control;
    static uint64_t usage[2];
    if (!control) need((control = open(NVIDIACTL, O_WRONLY | O_CREAT, 0600)) > 0);
    usage[0] = (uint64_t)pid;
    usage[1] += LOST_BYTES;
    need(pwrite(control, usage, sizeof usage, 0) == sizeof usage);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                              const size_t *global, const size_t *local, cl_uint waits, const cl_event *list,
                              cl_event *event) {
    static int launches;
    if (loses("heap") || (loses("warm-up") && rand() % 40 >= launches++ / 4)) lose_on_heap();
    if (loses("mapping"))
        lost = mmap(NULL, LOST_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (loses("recycled")) {
        void *volatile blocks[7 * 32];
        for (size_t i = 0; i < 7 * 32; i++) blocks[i] = memset(malloc(1032 - i / 7 * 16), 1, 500);
        for (size_t i = 0; i < 7 * 32; i++) free(blocks[i]);
    }
    if (loses("device")) lose_on_device(getpid());
    if (loses("container")) lose_on_device(NO_SUCH_PID);
    __typeof__(clEnqueueNDRangeKernel) *next = dlsym(RTLD_NEXT, "clEnqueueNDRangeKernel");
    return next(queue, kernel, dimensions, offset, global, local, waits, list, event);
}

/* Only the first build is real, which keeps the test quick. */
cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                      void (*callback)(cl_program, void *), void *data) {
    static int builds;
    if (builds++) {
        lose_on_heap();
        return CL_SUCCESS;
    }
    __typeof__(clBuildProgram) *next = dlsym(RTLD_NEXT, "clBuildProgram");
    return next(program, count, devices, options, callback, data);
}
