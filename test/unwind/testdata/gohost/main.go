// Gohost calls C from many goroutines, and prints how each native stack ends.
package main

/*
#include "unwind.h"

static _Thread_local struct stack_bounds bounds;

static __attribute__((noinline)) void wrapper(struct walk *out) {
	struct caller caller = THIS_CALLER();
	unwind(&caller, &bounds, out);
}

static void call_wrapper(struct walk *out) { wrapper(out); }
*/
import "C"

import (
	"fmt"
	"runtime"
	"sync"
)

func describe() {
	runtime.LockOSThread()
	var walk C.struct_walk
	C.call_wrapper(&walk)
	last := runtime.FuncForPC(uintptr(walk.pc[walk.depth-1]))
	fmt.Println(last.Name(), walk.end == C.WALK_NO_RULE, walk.repeatable)
}

func main() {
	describe()
	var group sync.WaitGroup
	for range 3 {
		group.Go(describe)
	}
	group.Wait()
}
