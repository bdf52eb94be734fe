// Leaks through a template, a std::function and a thread, whose frames change with the optimizer.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#include <functional>
#include <thread>

template <class T> struct Pool {
    cl_context context;
    cl_mem get(size_t count) { return clCreateBuffer(context, 0, count * sizeof(T), nullptr, nullptr); }
};

__attribute__((noinline)) static void apply(const std::function<void()> &work) { work(); }

int main() {
    Pool<float> pool{clCreateContextFromType(nullptr, CL_DEVICE_TYPE_ALL, nullptr, nullptr, nullptr)};
    pool.get(4);
    apply([&] { pool.get(8); });
    cl_mem made = nullptr;
    std::thread([&] { made = pool.get(16); }).join();
    return made ? clReleaseContext(pool.context) : 1;
}
