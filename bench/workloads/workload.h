/* What the workloads share. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static inline void must(cl_int err) {
    if (err != CL_SUCCESS) {
        fprintf(stderr, "OpenCL error %d\n", err);
        exit(2);
    }
}

static inline double now_ns(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec * 1e9 + t.tv_nsec;
}
