#include "case.h"

int main(void) {
    cl_context context = new_context();
    churn(context, 3);
    clReleaseContext(context);
}
