/* Each argument names a finding to make. */
#include "case.h"
#include "cltrace.h"

static void leak_buffers(cl_context context) {
    for (int i = 0; i < 4; i++) new_buffer(context, 1024);
}

static void leak_event(cl_context context) {
    cl_event event = clCreateUserEvent(context, NULL);
    ok(clSetUserEventStatus(event, CL_COMPLETE));
}

static void leak_view(cl_context context) {
    cl_mem whole = new_buffer(context, 1 << 20);
    need(clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){0, 128}, NULL));
    ok(clReleaseMemObject(whole));
}

static void borrow(cl_mem buffer) { ok(clRetainMemObject(buffer)); }

static void leak_retain(cl_context context) {
    cl_mem buffer = new_buffer(context, 64);
    borrow(buffer);
    ok(clReleaseMemObject(buffer));
}

/* The driver's own reference, for the queue, makes the extra release harmless. */
static void over_release(cl_context unused) {
    (void)unused;
    cl_context context = new_context();
    cltrace_intend_leak(new_queue(context), "keeps the context valid");
    ok(clReleaseContext(context));
    ok(clReleaseContext(context));
}

static void hoard(cl_context context) {
    cl_mem kept[400];
    for (int i = 0; i < 400; i++) {
        kept[i] = new_buffer(context, 256);
        churn(context, 2);
    }
    for (int i = 0; i < 400; i++) ok(clReleaseMemObject(kept[i]));
}

static const struct {
    const char *name;
    void (*make)(cl_context);
} findings[] = {{"buffers", leak_buffers}, {"event", leak_event},   {"view", leak_view},
                {"retain", leak_retain},   {"error", over_release}, {"growth", hoard}};

int main(int argc, char **argv) {
    puts("started");
    cl_context context = new_context();
    for (int i = 1; i < argc; i++)
        for (size_t j = 0; j < sizeof findings / sizeof *findings; j++)
            if (!strcmp(argv[i], findings[j].name)) findings[j].make(context);
    ok(clReleaseContext(context));
    return 0;
}
