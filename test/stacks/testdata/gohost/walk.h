#include "../../../../shim/internal/unwind/unwind.h"

bool load_walker(void);

/* If `moves_stack`, it first calls back into Go, which makes the goroutine's stack grow. */
void take_walk(struct walk *out, bool moves_stack);

void call_back(void);
