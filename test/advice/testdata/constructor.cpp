/* A class makes a buffer, and has no destructor. */
// fix: Filter::Filter keeps the handle, release it with clReleaseMemObject in the destructor
#include "scene.h"

struct Filter {
    cl_mem weights;
    Filter() { weights = MAKE(64); }
    //+ ~Filter() { clReleaseMemObject(weights); }
};

int main() {
    open_scene();
    {
        Filter filter;
        fill(filter.weights);
    }
    close_scene();
}
