// Releases from every sort of handler that runs at exit. It is built as a library, with -DLIBRARY, and as a program.
#undef _GNU_SOURCE
#include "case.h"

#include <stdexcept>
#include <thread>

namespace {

struct Owner {
    cl_context context = new_context();
    ~Owner() { ok(clReleaseContext(context)); }
};

Owner global;
cl_context for_atexit, for_destructor;

__attribute__((constructor)) void arrange() {
    on_exit([](int, void *context) { ok(clReleaseContext(static_cast<cl_context>(context))); }, new_context());
    for_atexit = new_context();
    atexit([] { ok(clReleaseContext(for_atexit)); });
    for_destructor = new_context();
}

__attribute__((destructor)) void tidy() { ok(clReleaseContext(for_destructor)); }

void use_locals() {
    static Owner shared;
    thread_local Owner own;
    churn(shared.context, 1);
    churn(own.context, 1);
}

} // namespace

#ifdef LIBRARY
void use_library() { use_locals(); }
#else
void use_library();

int main() {
    use_locals();
    use_library();
    std::thread(use_library).join();

    cl_mem buffer = new_buffer(global.context, 1);
    ok(clSetMemObjectDestructorCallback(buffer, [](cl_mem, void *) { throw std::runtime_error("thrown through the driver"); }, nullptr));
    try {
        clReleaseMemObject(buffer);
    } catch (const std::exception &error) {
        puts(error.what());
    }
    churn(global.context, 2);
    need(clCreateBuffer(global.context, CL_MEM_READ_WRITE, 8, nullptr, nullptr));
}
#endif
