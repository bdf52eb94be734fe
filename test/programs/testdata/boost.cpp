// Boost.Compute keeps its default context, its queue and a cache of programs in static objects.
#define CL_TARGET_OPENCL_VERSION 300
#include <boost/compute/algorithm/iota.hpp>
#include <boost/compute/container/vector.hpp>
#include <iostream>

namespace compute = boost::compute;

int main(int argc, char **) {
    compute::vector<int> numbers(16);
    compute::iota(numbers.begin(), numbers.end(), 1);
    compute::system::finish();
    std::cout << int(numbers[15]) << "\n";
    if (argc > 1) new compute::buffer(compute::system::default_context(), 512); // lost
}
