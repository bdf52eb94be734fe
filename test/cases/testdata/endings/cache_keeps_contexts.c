/* Each job releases its context, but a cache of programs keeps them all alive until the end. */
// status: 0
// says: program made at
// never: call clReleaseContext
#include "case.h"

int main(void) {
    enum { JOBS = 60 };
    cl_program cache[JOBS];
    const char *source = SOURCE;
    cl_device_id id = device();
    for (int job = 0; job < JOBS; job++) {
        cl_context context = clCreateContext(NULL, 1, &id, NULL, NULL, NULL);     // growth: context
        cache[job] = clCreateProgramWithSource(context, 1, &source, NULL, NULL);  // growth: program
        churn(context, 2);
        ok(clReleaseContext(context));
    }
    for (int job = 0; job < JOBS; job++) ok(clReleaseProgram(cache[job]));
}
