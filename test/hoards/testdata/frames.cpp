/* Keeps a buffer for each frame in a static vector, whose destructor releases them. With an argument, it waits. */
#include "case.h"
#include <unistd.h>
#include <vector>

struct Frames {
    std::vector<cl_mem> all;
    ~Frames() {
        for (cl_mem frame : all) clReleaseMemObject(frame);
    }
};

static Frames history;

int main(int count, char **) {
    cl_context context = new_context();
    for (int i = 0; i < 50; i++) history.all.push_back(new_buffer(context, 64));
    if (count > 1) {
        printf("%d\n", getpid());
        fflush(stdout);
        getchar();
    }
    ok(clReleaseContext(context));
}
