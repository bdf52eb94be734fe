/* Makes the same calls through exported symbols, which have shortcuts, and through pointers from dlsym, which have
 * none. Each round starts with clFlush. It then waits, so that its records can be read from the journal. */
#include "case.h"

#include "mock.h"

struct functions {
    __typeof__(clCreateBuffer) *create;
    __typeof__(clRetainMemObject) *retain;
    __typeof__(clReleaseMemObject) *release;
    __typeof__(clRetainContext) *retain_context;
    __typeof__(clReleaseContext) *release_context;
    __typeof__(clSetKernelArg) *set;
};

static cl_context context, other;
static cl_kernel kernel;

static __attribute__((noinline)) void play(const struct functions *cl) {
    cl_int error;
    cl_mem plain = cl->create(context, CL_MEM_READ_ONLY, 24, NULL, &error);
    cl_mem stubborn = cl->create(context, MOCK_REFUSES_RETAIN, 8, NULL, NULL);
    need(!cl->create(context, 0, 0, NULL, &error) && !cl->create(context, 0, 0, NULL, NULL));
    ok(cl->retain(plain));
    need(cl->retain(stubborn) != CL_SUCCESS);
    ok(cl->set(kernel, 0, sizeof plain, &plain));
    ok(cl->set(kernel, 0, sizeof(long), &(long){7}));
    need(cl->set(kernel, 1, sizeof plain, &plain) != CL_SUCCESS);
    ok(cl->retain_context(other));
    ok(cl->release_context(other));
    ok(cl->release(cl->create(other, 0, 8, NULL, NULL))); /* it has had a release, so its use is recorded */
    ok(cl->release(stubborn));
    for (int i = 0; i < 2; i++) ok(cl->release(plain));
}

#define FUNCTIONS(get) \
    {get(clCreateBuffer), get(clRetainMemObject), get(clReleaseMemObject), get(clRetainContext), get(clReleaseContext), get(clSetKernelArg)}
#define LINKED(name) name
#define LOOKED_UP(name) dlsym(RTLD_DEFAULT, #name)

int main(void) {
    context = new_context();
    other = new_context();
    cl_command_queue queue = new_queue(context);
    kernel = clCreateKernel(clCreateProgramWithSource(context, 1, &(const char *){SOURCE}, NULL, NULL), "blur", NULL);
    const struct functions ways[] = {FUNCTIONS(LINKED), FUNCTIONS(LINKED), FUNCTIONS(LOOKED_UP)};
    for (volatile int round = 0; round < 4; round++) {
        ok(clFlush(queue));
        if (round < 3) play(&ways[round]); /* the first finds the routes and the stacks */
    }
    need(write(1, "\n", 1) == 1 && getchar() == EOF);
}
