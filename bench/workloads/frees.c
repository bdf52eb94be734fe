/* The cost of free, beside 16 writes that are pending or have been waited for.
 *
 *   cc -O2 -g frees.c -o frees -lOpenCL
 *   ./frees idle|pending
 *
 * That cost is a few cycles, and a shared machine's speed changes by far more from one run to the next. So laps of
 * malloc and free take turns with laps that call glibc's free by its other name, which no preload has. It prints the
 * median ratio of their times. */
#include <string.h>

#include "workload.h"

enum { PENDING = 16, BYTES = 4096, LAPS = 301, LAP = 20000 };

void __libc_free(void *block);

static size_t block_bytes(int number) { return 16 * (size_t)(number % PENDING + 1); }

static void *volatile block;

/* The two loops are aligned alike, because that too is worth a cycle. */
#define DEFINE_LAP(name, give_back)                                              \
    __attribute__((noinline, aligned(256))) static double name(void) {           \
        double start = now_ns();                                                 \
        for (int i = 0; i < LAP; i++) give_back(block = malloc(block_bytes(i))); \
        return now_ns() - start;                                                 \
    }

DEFINE_LAP(lap_with_free, free)
DEFINE_LAP(lap_with_glibc, __libc_free)

static int by_value(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median_ratio(void) {
    double ratios[LAPS];
    for (int i = 0; i < LAPS; i++) ratios[i] = lap_with_free() / lap_with_glibc();
    qsort(ratios, LAPS, sizeof *ratios, by_value);
    return ratios[LAPS / 2];
}

int main(int argc, char **argv) {
    cl_platform_id platform;
    cl_device_id device;
    cl_int err;
    must(clGetPlatformIDs(1, &platform, NULL));
    must(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &err);
    must(err);
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, &err);
    must(err);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, BYTES, NULL, &err);
    must(err);

    /* The laps get these blocks again, which lie between the sources. */
    void *sources[PENDING], *volatile between[PENDING];
    for (int i = 0; i < PENDING; i++) {
        between[i] = malloc(block_bytes(i));
        must(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, BYTES, sources[i] = calloc(1, BYTES), 0, NULL, NULL));
    }
    for (int i = 0; i < PENDING; i++) free(between[i]);
    must(argc > 1 && strcmp(argv[1], "pending") == 0 ? clFlush(queue) : clFinish(queue));
    printf("%.4f\n", median_ratio());

    must(clFinish(queue));
    for (int i = 0; i < PENDING; i++) free(sources[i]);
    must(clReleaseMemObject(buffer));
    must(clReleaseCommandQueue(queue));
    must(clReleaseContext(context));
    return 0;
}
