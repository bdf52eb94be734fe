/* Keeps a buffer and, if its argument is "hoarder", many events, which have no size. */
#include "case.h"

int main(int count, char **words) {
    need(count == 2);
    cl_context context = new_context();
    new_buffer(context, 4096);
    for (int i = 0; i < (strcmp(words[1], "hoarder") ? 0 : 300); i++) clCreateUserEvent(context, NULL);
    _exit(0);
}
