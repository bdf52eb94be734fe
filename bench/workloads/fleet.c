/* fleet WORKERS: forks workers that each make a burst of calls and then sleep. It prints a line once they all have,
 * and ends with its input. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static int work(int ready) {
    cl_platform_id platform;
    cl_device_id device;
    if (clGetPlatformIDs(1, &platform, NULL) || clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL))
        return 2;
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    for (int i = 0; i < 20000; i++) clReleaseMemObject(clCreateBuffer(context, CL_MEM_READ_WRITE, 64, NULL, NULL));
    if (write(ready, "", 1) != 1) return 2;
    close(ready);
    getchar();
    return clReleaseContext(context) != CL_SUCCESS;
}

int main(int argc, char **argv) {
    int workers = argc > 1 ? atoi(argv[1]) : 50, ready[2], failed = pipe(ready);
    for (int i = 0; i < workers && !failed; i++)
        if (fork() == 0) return work(ready[1]);
    close(ready[1]);
    for (char byte; read(ready[0], &byte, 1) == 1;) workers--;
    puts("asleep");
    fflush(stdout);
    for (int status; wait(&status) > 0;) failed |= status;
    return failed || workers;
}
