/* A destructor forgets one of the class's buffers. */
// fix: beside the release at {release} in Filter::~Filter
#include "scene.h"

struct Filter {
    cl_mem weights, biases;
    Filter() {
        weights = MAKE(64);
        biases = MAKE(64);
    }
    ~Filter() {
        ok(clReleaseMemObject(weights)); /* release */
        //+ ok(clReleaseMemObject(biases));
    }
};

int main() {
    open_scene();
    fill(Filter().biases);
    close_scene();
}
