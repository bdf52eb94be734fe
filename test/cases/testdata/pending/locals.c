/* Locals whose functions return before any wait. */
// says: returned-while-pending
#include "pending.h"

#define APART static __attribute__((noinline))

APART void upload_each(int value) {
    int values[4] = {value};
    ok(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, sizeof values, values, 0, NULL, NULL));  // error: returned-while-pending host
    be_lucky(queue);
}

APART void download(int *to) {
    ok(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, sizeof *to, to, 0, NULL, NULL));  // error: returned-while-pending host
    be_lucky(queue);
}

APART void lend_a_local(void) {
    int value;
    download(&value);
}

/* The wait is deeper in the stack than the local was, and leaves the words near it alone. */
APART void finish_far_down(void) {
    volatile char untouched[16 * BYTES];
    untouched[0] = 0;
    ok(clFinish(queue));
    need(!untouched[0]);
}

static void *worker(void *unused) {
    int value = 1;
    ok(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, sizeof value, &value, 0, NULL, NULL));  // error: returned-while-pending host
    be_lucky(queue);
    return unused;
}

int main(void) {
    set_up();
    lend_a_local();
    finish_far_down();

    for (volatile int i = 0; i < 3; i++) upload_each(i);
    read_now(queue);

    pthread_t thread;
    ok(pthread_create(&thread, NULL, worker, NULL));
    ok(pthread_join(thread, NULL));
    tear_down();
}
