/* The end of the process, which for us comes after every destructor and exit handler of the program. */
#ifndef CLTRACE_EXIT_H
#define CLTRACE_EXIT_H

__attribute__((visibility("hidden"))) void exit_register(void);

#endif
