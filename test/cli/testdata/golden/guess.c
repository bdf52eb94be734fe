/* Two owners retain, and nothing tells which of them the one release is for. */
#include "case.h"

static void encoder_attach(cl_context context) {
    clRetainContext(context);
}

static void preview_attach(cl_context context) {
    clRetainContext(context);
}

static void detach(cl_context context) {
    clReleaseContext(context);
}

int main(void) {
    cl_device_id id = device();
    cl_context context = clCreateContext(NULL, 1, &id, NULL, NULL, NULL);
    encoder_attach(context);
    preview_attach(context);
    detach(context);
    clReleaseContext(context);
}
