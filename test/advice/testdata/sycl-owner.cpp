/* A SYCL buffer is never destroyed. */
// fix: destroy the SYCL object
#include "scene.h"

#include "installed.h"

int main() {
    open_scene();
    auto *buffer = new sycl::buffer;
    //+ delete buffer;
    close_scene();
}
