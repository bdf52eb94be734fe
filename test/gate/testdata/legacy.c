/* A program that already leaks. The tests edit a copy of it, at the marked places. */
#include "case.h"

/* functions */

/* At -O2 its call becomes a jump, and it leaves no frame. */
__attribute__((noinline)) cl_mem make_buffer(cl_context context, size_t size) {
    return clCreateBuffer(context, CL_MEM_READ_WRITE, size, NULL, NULL);
}

static void load_weights(cl_context context) {
    /* more weights */
    for (int layer = 0; layer < 3; layer++) need(make_buffer(context, 1000));
}

static void load_tables(cl_context context) {
    need(make_buffer(context, 200));
}

static void signal_ready(cl_context context) {
    cl_event ready = clCreateUserEvent(context, NULL);
    ok(clSetUserEventStatus(ready, CL_COMPLETE));
}

int main(void) {
    cl_context context = new_context();
    load_weights(context);
    load_tables(context);
    signal_ready(context);
    /* more calls */
    ok(clReleaseContext(context));
    return 0;
}
