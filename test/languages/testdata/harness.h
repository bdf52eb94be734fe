#include <stdint.h>

/* The calling thread's frames, one "function|file|line" a line. */
const char *capture(int room);
int frames_on_new_thread(void);
void capture_for_ever(void);
void capture_at_exit(void);
double nanoseconds_per_capture(int repeats);
