/* Each instance of the template reaches one OpenCL function, but its line reaches them all. */
#undef _GNU_SOURCE
#include "case.h"

template <class Function, class... Arguments> auto checked(Function create, Arguments... arguments) {
    cl_int status;
    auto handle = create(arguments..., &status);
    ok(status);
    return handle;
}

int main() {
    cl_context context = checked(clCreateContextFromType, nullptr, CL_DEVICE_TYPE_ALL, nullptr, nullptr);
    checked(clCreateUserEvent, context); /* dropped */
    ok(clReleaseContext(context));
}
