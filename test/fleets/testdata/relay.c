/* At each byte of input, starts a worker, ends the one before it, and prints the new one's pid. */
#include "case.h"

int main(void) {
    for (pid_t old = 0, worker; getchar() != EOF; old = worker) {
        int ready[2];
        need(!pipe(ready));
        if (!(worker = fork())) {
            new_context();
            close(ready[1]);
            pause();
        }
        close(ready[1]);
        need(read(ready[0], &(char){0}, 1) == 0);
        close(ready[0]);
        if (old) kill(old, SIGTERM), waitpid(old, NULL, 0);
        printf("%d\n", worker);
        fflush(stdout);
    }
}
