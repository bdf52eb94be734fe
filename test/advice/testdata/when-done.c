/* The last use is on another thread, so no line of this one is known to come after it. */
// fix: release it with clReleaseMemObject when its work is done
#include "scene.h"

static void *work(void *data) {
    fill(data);
    return NULL;
}

int main(void) {
    open_scene();
    cl_mem data = MAKE(64);
    pthread_t thread;
    need(!pthread_create(&thread, NULL, work, data) && !pthread_join(thread, NULL));
    //+ ok(clReleaseMemObject(data));
    close_scene();
}
