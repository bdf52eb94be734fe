/* What the generated programs share: helpers of each sort, and a main that takes the functions along their paths. */
#include "case.h"

static cl_context context;
static cl_command_queue queue;
static cl_program program;
static cl_mem fixed, saved; /* saved is read after the function that set it has returned */
static int armed;           /* the kernel's argument is a buffer that the program has not released */
static int uses_shared;     /* that kernel is the caller's, and not one of the function's own */
static unsigned seen;       /* a hash of everything that the calls answered */

enum { MAX_CHOICES = 256 };
static int script[MAX_CHOICES], chosen;

static inline int choose(void) {
    need(chosen < MAX_CHOICES);
    return script[chosen++];
}

/* Sets the script to the next path, and returns 0 after the last. */
static inline int next_path(void) {
    while (chosen > 0 && script[chosen - 1]) script[--chosen] = 0;
    return chosen > 0 ? script[chosen - 1] = 1 : 0;
}

static inline void note(size_t answer) { seen = seen * 31 + (unsigned)answer; }

static inline void measure(cl_mem buffer) {
    size_t size = 0;
    note((size_t)clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, &size, NULL));
    note(size);
}

static inline void keep_at_times(cl_mem buffer) {
    if (choose()) saved = buffer;
}

static inline void forget(void) { armed = 0, saved = NULL; }

static inline void discard(cl_mem buffer) {
    forget();
    ok(clReleaseMemObject(buffer));
}

static inline cl_mem make(size_t size) {
    cl_mem made = new_buffer(context, size);
    measure(made);
    return made;
}

static inline void make_into(cl_mem *out, size_t size) { *out = make(size); }

static inline cl_int mark(cl_event *done) { return clEnqueueMarkerWithWaitList(queue, 0, NULL, done); }

static inline cl_int mark_after(cl_event first, cl_event *done) { return clEnqueueMarkerWithWaitList(queue, 1, &first, done); }

/* It fails if it is told to. */
static inline cl_int fill(int fails, cl_event *done) {
    static int value;
    return clEnqueueWriteBuffer(queue, fixed, CL_TRUE, fails ? 99 : 0, sizeof value, &value, 0, NULL, done);
}

static inline void bind_to(cl_kernel kernel, cl_mem buffer) {
    ok(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    armed = 1;
}

static inline void launch(cl_kernel kernel) {
    size_t one = 1;
    if (!armed) return;
    ok(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, 0, NULL, NULL));
    ok(clFinish(queue));
}

#define MEASURE(buffer) do { measure(buffer); } while (0)
#define LEAVE_IF(failed) if (failed) return -1;

/* With an argument it takes every path of each function, and without one only the first. */
static inline int take_paths(int (*const *functions)(cl_kernel), int count, int every) {
    context = new_context(), queue = new_queue(context), program = new_program(context);
    fixed = new_buffer(context, sizeof(int));
    cl_kernel kernel = clCreateKernel(program, "blur", NULL);
    for (int i = 0; i < count; i++) {
        int paths = 0;
        memset(script, 0, sizeof script);
        do {
            chosen = 0, uses_shared = 0, paths++;
            forget();
            note((size_t)functions[i](kernel));
            if (every && saved) measure(saved);
            if (every && uses_shared) launch(kernel);
        } while (every && next_path());
        printf("%d: %d paths, %x\n", i, paths, seen);
    }
    clReleaseKernel(kernel), clReleaseMemObject(fixed), clReleaseProgram(program);
    clReleaseCommandQueue(queue), clReleaseContext(context);
    return 0;
}
