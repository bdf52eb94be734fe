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
    __typeof__(clEnqueueWriteBuffer) *write;
    __typeof__(clEnqueueReadBuffer) *read;
};

static cl_context context, other;
static cl_kernel kernel;
static cl_command_queue queue;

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
    cl_event event = (cl_event)&queue; /* which is overwritten */
    char *source = strdup("the 24 bytes of a write"), *target = malloc(40);
    ok(cl->write(queue, plain, CL_FALSE, 0, 24, source, 0, NULL, NULL));
    need(cl->write(queue, plain, CL_FALSE, 1, 8, source, 0, NULL, &event) != CL_SUCCESS);
    free(source); /* which is recorded, since it is watched */
    ok(cl->read(queue, plain, CL_FALSE, 0, 16, target, 0, NULL, &event));
    ok(clWaitForEvents(1, &event));
    free(target); /* which is not, after a wait for the queue's latest command */
    ok(clReleaseEvent(event));
    ok(cl->release(stubborn));
    for (int i = 0; i < 2; i++) ok(cl->release(plain));
}

#define FUNCTIONS(get) \
    {get(clCreateBuffer), get(clRetainMemObject), get(clReleaseMemObject), get(clRetainContext), get(clReleaseContext), get(clSetKernelArg), \
     get(clEnqueueWriteBuffer), get(clEnqueueReadBuffer)}
#define LINKED(name) name
#define LOOKED_UP(name) dlsym(RTLD_DEFAULT, #name)

int main(void) {
    context = new_context();
    other = new_context();
    queue = new_queue(context);
    kernel = clCreateKernel(clCreateProgramWithSource(context, 1, &(const char *){SOURCE}, NULL, NULL), "blur", NULL);
    const struct functions ways[] = {FUNCTIONS(LINKED), FUNCTIONS(LINKED), FUNCTIONS(LOOKED_UP)};
    for (volatile int round = 0; round < 4; round++) {
        ok(clFlush(queue));
        if (round < 3) play(&ways[round]); /* the first finds the routes and the stacks */
    }
    need(write(1, "\n", 1) == 1 && getchar() == EOF);
}
