/* A balanced frame loop that runs for a few seconds. It forbids itself to open files, as a sandboxed program may.
 * LOSE says where memory goes in each frame. lossy_driver.c has some of its values, and these are the others:
 *   program    to the program's own heap
 *   recycled   likewise, in the blocks that the driver has just given back to glibc's cache
 *   callback   likewise, in a callback that runs inside a release
 *   output     to one large array that frames are read into
 *   first-use  to a buffer that was made at the start, and has not been used before */
#include "case.h"
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

enum { FRAMES = 300, LOST_BYTES = 512 << 10 };

void *volatile lost;

static int loses(const char *where) { return !strcmp(getenv("LOSE"), where); }

static void lose_block(cl_mem gone, void *unused) {
    (void)gone, (void)unused;
    lost = memset(malloc(LOST_BYTES), 1, LOST_BYTES);
}

static void forbid_opening_files(void) {
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_openat, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
    need(!prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) && !prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter));
}

int main(void) {
    static char pixels[1 << 20];
    cl_context context = new_context();
    cl_command_queue queue = new_queue(context);
    cl_program program = new_program(context);
    cl_kernel kernel = clCreateKernel(program, "blur", NULL);
    cl_kernel idle = clCreateKernel(program, "blur", NULL);
    cl_mem scratch = new_buffer(context, 4);
    ok(clSetKernelArg(idle, 0, sizeof scratch, &scratch));
    char *output = malloc((size_t)FRAMES * LOST_BYTES);
    cl_mem stock[FRAMES];
    for (size_t i = 0; loses("first-use") && i < FRAMES; i++) stock[i] = new_buffer(context, LOST_BYTES);
    for (size_t i = 0; i < FRAMES; i++) {
        cl_mem frame = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof pixels, pixels, NULL);
        ok(clSetKernelArg(kernel, 0, sizeof frame, &frame));
        ok(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, NULL)); /* launch */
        ok(clFinish(queue));
        if (loses("output"))
            ok(clEnqueueReadBuffer(queue, frame, CL_TRUE, 0, LOST_BYTES, output + i * LOST_BYTES, 0, NULL, NULL));
        if (loses("first-use"))
            ok(clEnqueueWriteBuffer(queue, stock[i], CL_TRUE, 0, LOST_BYTES, pixels, 0, NULL, NULL));
        ok(clReleaseMemObject(frame));
        if (loses("build")) ok(clBuildProgram(program, 0, NULL, NULL, NULL, NULL)); /* build */
        if (i == 0) forbid_opening_files();
        if (loses("program")) lose_block(NULL, NULL);
        if (loses("callback")) {
            cl_mem unused = new_buffer(context, 1);
            ok(clSetMemObjectDestructorCallback(unused, lose_block, NULL));
            ok(clReleaseMemObject(unused));
        }
        for (int round = 0; loses("recycled") && round < 3; round++) {
            ok(clEnqueueNDRangeKernel(queue, idle, 1, NULL, &(size_t){1}, NULL, 0, NULL, NULL));
            for (size_t j = 0; j < 7 * 32; j++) lost = memset(malloc(1032 - j / 7 * 16), 1, 500);
        }
        usleep(10000);
    }
    for (size_t i = 0; loses("first-use") && i < FRAMES; i++) ok(clReleaseMemObject(stock[i]));
    free(output);
    ok(clFinish(queue));
    ok(clReleaseMemObject(scratch));
    ok(clReleaseKernel(idle));
    ok(clReleaseKernel(kernel));
    ok(clReleaseProgram(program));
    ok(clReleaseCommandQueue(queue));
    ok(clReleaseContext(context));
}
