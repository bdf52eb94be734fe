// A sound wrapper, one copy of which is never destroyed.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

struct Context {
    cl_context handle;
    Context() : handle(clCreateContextFromType(nullptr, CL_DEVICE_TYPE_ALL, nullptr, nullptr, nullptr)) {}
    Context(const Context &other) : handle(other.handle) { clRetainContext(handle); }
    ~Context() { clReleaseContext(handle); }
};

void draw(const Context &context) {
    Context copy = context;
}

Context *subscribe(const Context &context) {
    return new Context(context);
}

int main() {
    Context context;
    subscribe(context);
    draw(context);
}
