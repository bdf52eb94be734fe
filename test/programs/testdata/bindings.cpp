// The Khronos C++ bindings keep their default context and queue in static objects.
#define CL_HPP_TARGET_OPENCL_VERSION 300
#define CL_HPP_ENABLE_EXCEPTIONS
#include <CL/opencl.hpp>
#include <iostream>

using Allocator = cl::SVMAllocator<int, cl::SVMTraitCoarse<>>;

int main(int argc, char **) {
    cl::Program program("kernel void twice(global int *p) { p[get_global_id(0)] *= 2; }", true);
    cl::coarse_svm_vector<int> numbers(8, 21, Allocator());
    cl::unmapSVM(numbers);
    cl::KernelFunctor<int *>(program, "twice")(cl::EnqueueArgs(cl::NDRange(8)), numbers.data()).wait();
    cl::mapSVM(numbers);
    std::cout << numbers[7] << "\n";

    cl::Buffer buffer(CL_MEM_READ_WRITE, 512); // buffer
    if (argc > 1) {
        Allocator().allocate(32); // svm
        new cl::Buffer(buffer);   // copy
    }
}
