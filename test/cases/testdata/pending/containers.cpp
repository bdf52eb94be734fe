/* C++ frees where no line says so. */
#undef _GNU_SOURCE
#include "pending.h"

#include <vector>

int main() {
    set_up();
    int *numbers = new int[BYTES]();
    ok(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, BYTES, numbers + 5, 0, NULL, NULL));
    be_lucky(queue);
    delete[] numbers;  // error: freed-while-pending host

    {
        std::vector<char> temporary(BYTES);
        ok(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, BYTES, temporary.data(), 0, NULL, NULL));
        be_lucky(queue);
    }  // error: freed-while-pending host

    std::vector<char> kept(BYTES);
    ok(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, BYTES, kept.data(), 0, NULL, NULL));
    ok(clFinish(queue));
    kept.resize(4 * BYTES);
    tear_down();
}
