/* A library makes a buffer of its own. */
// fix: gpu_work made it.*library's own clean-up
#include "scene.h"

#include "installed.h"

int main(void) {
    open_scene();
    gpu_work();
    //+ gpu_clean_up();
    close_scene();
}
