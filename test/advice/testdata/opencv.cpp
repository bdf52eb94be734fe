/* A UMat is never dropped. */
// fix: drop the UMat
#include "scene.h"

#include "installed.h"

int main() {
    open_scene();
    auto *matrix = new cv::UMat;
    matrix->create();
    //+ delete matrix;
    close_scene();
}
