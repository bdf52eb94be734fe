/* Forks in callbacks that the driver runs inside a build and inside a release. Each child starts a trace of its own, and
 * then returns through the call that its parent began. */
#include "case.h"

static cl_context context;
static pid_t child = -1;

static void split(void) {
    child = fork();
    if (!child) churn(context, 1);
}

static void on_build(cl_program program, void *data) {
    (void)program, (void)data;
    split();
}

static void on_destruction(cl_mem buffer, void *data) {
    (void)buffer, (void)data;
    split();
}

static void end_or_await_child(void) {
    if (!child) _exit(0);
    int status;
    need(child > 0 && waitpid(child, &status, 0) == child && status == 0);
    child = -1;
}

int main(void) {
    context = new_context();
    churn(context, 3);
    const char *source = SOURCE;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    ok(clBuildProgram(program, 0, NULL, NULL, on_build, NULL));
    end_or_await_child();

    cl_mem buffer = new_buffer(context, 1);
    ok(clSetMemObjectDestructorCallback(buffer, on_destruction, NULL));
    ok(clReleaseMemObject(buffer));
    end_or_await_child();

    ok(clReleaseProgram(program));
    ok(clReleaseContext(context));
}
