/* The buffer's release comes after the loader's own exit handler. The context has none.
 * With an argument, both are released before main returns, as the advice says. */
#include "case.h"

static cl_mem buffer;

static void clean_up(void) { need(!buffer || clReleaseMemObject(buffer) == CL_INVALID_OPERATION); }

int main(int count, char **words) {
    atexit(clean_up);
    cl_context context = new_context();
    churn(context, 3); /* after which releases skip the loader */
    buffer = new_buffer(context, 8);
    if (words[count - 1] == words[0]) return 0;
    ok(clReleaseMemObject(buffer) | clReleaseContext(context));
    buffer = NULL;
}
