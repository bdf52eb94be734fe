// This program prints probes, as probe.h does, from Go and from C.
package main

/*
#cgo CFLAGS: -D_GNU_SOURCE
#include "../probe.c"
static void from_c(void) { HERE("from_c"); fflush(stdout); }
*/
import "C"

import (
	"fmt"
	"runtime"
)

//go:noinline
func here() {
	var pcs [1]uintptr
	runtime.Callers(2, pcs[:])
	frame, _ := runtime.CallersFrames(pcs[:]).Next()
	fmt.Println(frame.PC, frame.Line, frame.Function)
}

func inlined() { here() }

//go:noinline
func cold() { here() }

func main() {
	C.from_c()
	inlined()
	cold()
}
