/* Each job releases its context, but a cache of programs keeps them all alive until the end. */
// fix: each was released, but a program made at .*{cached} keeps it alive
// never: clReleaseContext
// entries: 2
#include "case.h"

int main(void) {
    enum { JOBS = 60 };
    cl_program cache[JOBS];
    const char *source = SOURCE;
    for (int job = 0; job < JOBS; job++) {
        cl_context context = new_context();
        cache[job] = clCreateProgramWithSource(context, 1, &source, NULL, NULL); /* cached */
        churn(context, 2);
        //+ ok(clReleaseProgram(cache[job]));
        ok(clReleaseContext(context));
    }
    for (int job = 0; job < JOBS; job++) ok(clReleaseProgram(cache[job])); //-
}
