// Package pyheap names the Python variables that hold OpenCL objects. It reads CPython's objects out of another
// process's memory, so no code runs there and the process need not stop. What changes meanwhile may be missed.
//
// The walk starts at the modules and the running functions, and reaches each object by the path that reads best
// (walk.go). Objects that are not Python's own are searched for the handles (native.go). What is still missing is
// looked for among the collector's objects (garbage.go). Last, the paths are cut and merged (names.go), and spelled
// (paths.go).
package pyheap

import (
	"errors"
	"fmt"
	"io"
	"time"

	"cltrace/internal/table/snapshot"
)

// Interpreter is what the traced process has said of its CPython.
type Interpreter struct {
	State uint64 // the address of the main PyInterpreterState
	Minor int    // the x of 3.x
}

// Result is what a walk found.
type Result struct {
	Holders map[uint64]snapshot.Holder // by handle, for those that have one
	Cells   map[string]snapshot.Cell   // by the file names that IPython gave them
	// Unfinished says which limit ended the walk. It is empty for a whole one.
	Unfinished string
}

// Limits bound a walk. Its memory is about 100 bytes for each object, and maxPages.
type Limits struct {
	Time    time.Duration
	Objects int // not counting numbers and strings
}

// DefaultLimits are what a program that waits at its shutdown can be asked to bear.
var DefaultLimits = Limits{Time: 10 * time.Second, Objects: 2_000_000}

// Find looks for the holders of the owned handles.
func Find(process io.ReaderAt, python Interpreter, handles []snapshot.Handle, limits Limits) (Result, error) {
	known, isKnown := layouts[python.Minor]
	if !isKnown {
		return Result{}, fmt.Errorf("the objects of Python 3.%d are not known to this cltrace", python.Minor)
	}
	memory := &memory{process: process, pages: map[uint64]*[pageBytes]byte{}, latest: &noPage}
	for _, l := range []layout{known, known.freeThreaded()} {
		h := &heap{
			memory: memory, layout: l, state: python.State, types: map[uint64]*class{}, isLibrary: map[string]bool{},
		}
		if h.findModules() {
			return h.walk(handles, limits), nil
		}
	}
	return Result{}, errors.New("the interpreter's modules were not found in the process's memory")
}
