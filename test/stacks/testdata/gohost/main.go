// Gohost calls the walker from Go in several ways, compares each walk with what the runtime
// says, and prints the names of the ways.
package main

// #include "walk.h"
import "C"

import (
	"fmt"
	"log"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unsafe"
)

// ownLines keeps the frames of this file, but for the closures that cgo adds.
func ownLines(returnAddresses []uintptr) (lines []string) {
	for frames, more := runtime.CallersFrames(returnAddresses), true; more; {
		var f runtime.Frame
		f, more = frames.Next()
		if strings.HasSuffix(f.File, "gohost/main.go") && !strings.HasPrefix(f.Function, "main.compare") {
			lines = append(lines, fmt.Sprint(f.Function, ":", f.Line))
		}
	}
	return lines
}

func compare(movesStack bool, end C.enum_walk_end) {
	walk, local := new(C.struct_walk), 0
	before := uintptr(unsafe.Pointer(&local))
	C.take_walk(walk, C.bool(movesStack))
	if movesStack && before == uintptr(unsafe.Pointer(&local)) {
		log.Fatal("the stack did not move")
	}
	var walked []uintptr
	for _, pc := range walk.pc[:walk.depth] {
		walked = append(walked, uintptr(pc)+1)
	}
	callers := make([]uintptr, 1000)
	got, want := ownLines(walked), ownLines(callers[:runtime.Callers(0, callers)])
	if end == C.WALK_NO_RULE || end == C.WALK_TOO_DEEP && len(got) > C.UNWIND_MAX_FRAMES-10 {
		want = want[:len(got)]
	}
	if len(got) == 0 || !slices.Equal(got, want) || walk.end != end || bool(walk.repeatable) {
		log.Fatalf("the walk ended with %d, repeatable %v, at\n%v, and the runtime says\n%v", walk.end, walk.repeatable, got, want)
	}
}

//go:noinline
func below(depth int, last func()) {
	if depth == 0 {
		last()
		return
	}
	below(depth-1, last)
}

//export growStack
func growStack() { below(20000, runtime.Gosched) }

//export walkInCallback
func walkInCallback() {
	end := C.enum_walk_end(C.WALK_WHOLE)
	if runtime.GOARCH == "arm64" {
		end = C.WALK_NO_RULE // at the callback's first frame
	}
	compare(true, end)
}

func main() {
	if !C.load_walker() {
		log.Fatal("cannot load the walker")
	}
	var group sync.WaitGroup
	compare(false, C.WALK_WHOLE)
	fmt.Print("plain")

	group.Go(func() { below(5, func() { compare(true, C.WALK_WHOLE) }) })
	group.Wait()
	fmt.Print(" moved")

	group.Go(func() { below(5, func() { C.call_back() }) })
	group.Wait()
	fmt.Print(" nested")

	// Each collection shrinks the stacks that have grown.
	for range 8 {
		group.Go(func() {
			for depth := range 40 {
				growStack()
				below(depth, func() { compare(false, C.WALK_WHOLE) })
				if depth%8 == 0 {
					runtime.GC()
				}
			}
		})
	}
	group.Wait()
	fmt.Print(" many")

	below(300, func() { compare(false, C.WALK_TOO_DEEP) })
	fmt.Println(" deep")
}
