/* Two enqueues write over the handle of one wrapper, on every turn. */
// fix: overwrites .*new wrapper
// never: delete
// entries: 2
#include "scene.h"

#include "installed.h"

int main() {
    open_scene();
    {
        old::Event mark; //-
        for (int i = 0; i < 10; i++) {
            old::enqueue(&mark); //-
            old::enqueue(&mark); //-
            //+ old::Event first, second;
            //+ old::enqueue(&first), old::enqueue(&second);
        }
    }
    close_scene();
}
