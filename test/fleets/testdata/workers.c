/* Each worker keeps four buffers, and the first hoards 300 more. All print their pid, and wait for the input to end. */
#include "case.h"

int main(int count, char **words) {
    need(count == 2);
    for (int worker = 0; worker < atoi(words[1]); worker++) {
        if (fork()) continue;
        cl_context context = new_context();
        for (int i = 0; i < 4; i++) new_buffer(context, 4096);
        for (int i = 0; i < (worker == 0 ? 300 : 0); i++) {
            clCreateBuffer(context, 0, 4096, NULL, NULL); /* the hoard */
            churn(context, 20);
        }
        printf("%s %d\n", worker == 0 ? "hoarder" : "worker", getpid());
        fflush(stdout);
        getchar();
        _exit(0);
    }
    while (wait(NULL) > 0) {}
}
