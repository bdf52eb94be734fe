/* A static map of bare handles is never released, and is destroyed before the last exit handler. A static wrapper
 * releases its own reference, but not a second one that nothing remembers. */
#include "case.h"
#include <map>

struct Wrapper {
    cl_mem handle;
    ~Wrapper() {
        clReleaseMemObject(handle);
        *(volatile cl_mem *)&handle = NULL;
    }
};

static std::map<int, cl_mem> tables;
static Wrapper wrapper;

int main() {
    cl_context context = new_context();
    for (int i = 0; i < 3; i++) tables[i] = clCreateBuffer(context, 0, 64, NULL, NULL);
    wrapper.handle = clCreateBuffer(context, 0, 32, NULL, NULL);
    ok(clRetainMemObject(wrapper.handle));
    ok(clReleaseContext(context));
}
