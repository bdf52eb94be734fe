/* Does what its arguments say, in order, so that one program serves many tests. */
#include "case.h"
#include "cltrace.h"

static cl_context context;
static volatile sig_atomic_t caught;

static cl_context the_context(void) { return context ? context : (context = new_context()); }

static cl_mem leak(size_t size) {
    return clCreateBuffer(the_context(), CL_MEM_READ_WRITE, size, NULL, NULL);
}

static void say(const char *word) {
    printf("%s %d\n", word, getpid());
    fflush(stdout);
}

static void count(int number) {
    (void)number;
    caught++;
}

/* Prints how often a signal came, once it has and a line has been read. */
static void catch(int number) {
    struct sigaction action = {.sa_handler = count, .sa_flags = SA_RESTART};
    sigaction(number, &action, NULL);
    say("ready");
    while (!caught) usleep(1000);
    say("caught");
    getchar();
    printf("times %d\n", caught);
}

/* Leaks ten buffers for each line of input. */
static void serve(void) {
    do {
        for (int i = 0; i < 10; i++) leak(1024);
        say("served");
    } while (getchar() != EOF);
}

static void enqueue(int commands, int between_waits) {
    cl_command_queue queue = new_queue(the_context());
    for (int i = 1; i <= commands; i++) {
        ok(clEnqueueMarkerWithWaitList(queue, 0, NULL, NULL));
        if (i % between_waits == 0) ok(clFinish(queue));
    }
    ok(clFinish(queue));
    ok(clReleaseCommandQueue(queue));
}

static void hoard_heap(void) {
    static void *volatile block;
    for (int i = 0; i < 300; i++) {
        churn(the_context(), 10);
        block = memset(malloc(1 << 19), 1, 1 << 19);
        usleep(10000);
    }
    need(block);
}

/* The peak has two causes, and the larger has two callers. */
static void peak(void) {
    cl_mem large = new_buffer(the_context(), 6 << 20);
    cl_mem medium = new_buffer(the_context(), 2 << 20);
    cl_mem small = clCreateBuffer(the_context(), CL_MEM_READ_WRITE, 1 << 20, NULL, NULL);
    ok(clReleaseMemObject(large));
    ok(clReleaseMemObject(medium));
    ok(clReleaseMemObject(small));
}

static int is(char **argument, const char *verb) { return strcmp(*argument, verb) == 0; }

int main(int argc, char **argv) {
    int status = 0;
    for (char **next = argv + 1; next < argv + argc; next++) {
        if (is(next, "clean")) churn(the_context(), 1);
        else if (is(next, "churn")) churn(the_context(), atoi(*++next));
        else if (is(next, "leak")) leak(100);
        else if (is(next, "name")) cltrace_name(leak(100), *++next);
        else if (is(next, "status")) status = atoi(*++next);
        else if (is(next, "raise")) raise(atoi(*++next));
        else if (is(next, "catch")) catch(atoi(*++next));
        else if (is(next, "serve")) serve();
        else if (is(next, "wait")) say("ready"), getchar();
        else if (is(next, "pile")) enqueue(3000, 3000);
        else if (is(next, "drain")) enqueue(3000, 100);
        else if (is(next, "heap")) hoard_heap();
        else if (is(next, "peak")) peak();
        else if (is(next, "exec")) need(execv(next[1], next + 1) == 0);
        else need(!"a known verb");
    }
    if (context) ok(clReleaseContext(context));
    return status;
}
