// Binding has two callers of one helper, and only one of them releases what it gets. They run on goroutines whose
// stacks grow and shrink between the calls.
package main

// #cgo LDFLAGS: -lOpenCL
// #include "case.h"
import "C"

import (
	"runtime"
	"sync"
)

var context C.cl_context

func allocate() C.cl_mem {
	return C.clCreateBuffer(context, C.CL_MEM_READ_WRITE, 64, nil, nil)
}

func tidy() { C.clReleaseMemObject(allocate()) }

func careless() { allocate() }

//go:noinline
func grow(depth int) {
	if depth > 0 {
		grow(depth - 1)
	}
}

func work() {
	for round := range 50 {
		tidy()
		grow(100 * round)
		careless()
		runtime.GC()
	}
}

func main() {
	context = C.new_context()
	var group sync.WaitGroup
	for range 4 {
		group.Go(work)
	}
	group.Wait()
	C.clReleaseContext(context)
}
