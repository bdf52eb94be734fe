/* pool WORK SIGNAL STATUS: sends a worker that idles, hangs or hoards a signal, and exits with a status. */
#include "case.h"

int main(int count, char **words) {
    int ready[2];
    need(count == 4 && !pipe(ready));
    int hangs = !strcmp(words[1], "hangs"), hoards = !strcmp(words[1], "hoards");
    pid_t worker = fork();
    if (!worker) {
        cl_context context = new_context();
        for (int i = 0; hoards && i < 300; i++) new_buffer(context, 4096), churn(context, 20);
        cl_event never = clCreateUserEvent(context, NULL);
        close(ready[1]);
        if (hangs) clWaitForEvents(1, &never);
        pause();
    }
    close(ready[1]);
    need(read(ready[0], &(char){0}, 1) == 0);
    sleep(hangs ? 3 : 1); /* for the follower to find the worker, and to time its wait */
    kill(worker, atoi(words[2]));
    return atoi(words[3]); /* cltrace reaps the worker, and so sees its signal on any kernel */
}
