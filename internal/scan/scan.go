// Package scan tells lost objects from kept ones. It stops a process, copies the pointers out of its
// memory, and follows them from the program's roots to the handles. docs/architecture.md explains the method.
//
// The other half is shim/internal/scan, which makes glibc clear its blocks and describes the process.
package scan

import (
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"

	"cltrace/internal/table/snapshot"
)

// Moment says when in a process's life it is scanned.
type Moment uint8

// The moments.
const (
	AtExit     Moment = iota // in its last exit handler
	AtShutdown               // before its destructors. The stack of the thread that waits is left to the scan at exit
	Running                  // no thread waits, and the description may be from an earlier call
)

// Request is what to look for, and in what.
type Request struct {
	Facts   uint64 // the address of the library's description of the process
	Moment  Moment
	Started uint64 // from the journal's header
	Handles []snapshot.Handle
	Table   snapshot.Table // whose stacks show which modules are the program's
	// Known has the objects that the caller knows to be kept, as in Scan.Kept. They are not looked for.
	Known map[uint64]int
}

func (r *Request) wants(h snapshot.Handle) bool {
	_, isKnown := r.Known[h.Position]
	return h.Owned && !isKnown
}

// end returns the result's End. No object is as early as 0, so if none is owned, one that comes later is not judged.
func (r *Request) end() uint64 {
	var last uint64
	for _, h := range r.Handles {
		if h.Owned {
			last = max(last, h.Position)
		}
	}
	return last + 1
}

// Scan looks for the handles that the process owns. What keeps it from an answer becomes the result's Obstacle.
func (p *Process) Scan(request Request) *snapshot.Scan {
	done := make(chan *snapshot.Scan)
	go func() {
		// Only the thread that stopped a process may use ptrace on it. The thread ends with the goroutine,
		// which makes the kernel let go of whatever could not be detached.
		runtime.LockOSThread()
		defer func() {
			if failure := recover(); failure != nil {
				done <- &snapshot.Scan{Obstacle: fmt.Sprintf("the scan had an internal error (%v)", failure)}
			}
		}()
		result, err := p.scan(request)
		if err != nil {
			result = &snapshot.Scan{Obstacle: err.Error()}
		}
		done <- result
	}()
	return <-done
}

func (p *Process) scan(request Request) (*snapshot.Scan, error) {
	if request.end() == 1 {
		return &snapshot.Scan{End: 1}, nil
	}
	facts, err := readOne[processFacts](p, request.Facts)
	if err != nil || facts.Started != request.Started {
		return nil, errors.New("the process's memory is not where it said, as under an emulator")
	}
	if facts.Allocator == allocatorClearing && !slices.ContainsFunc(request.Handles, request.wants) {
		return &snapshot.Scan{End: request.end()}, nil
	}
	runtime.GC() // so that this scan gets the memory of an earlier one
	image, err := p.capture(facts, request)
	if err != nil {
		return nil, err
	}
	return findHandles(image, request), nil
}

// image is all that the search needs of a process, taken at one moment.
type image struct {
	heap    *heap
	roots   []root
	handles handleSet
	// driverData has the words of the drivers' own globals, and driverObjects the addresses of their objects.
	driverData, driverObjects []uint64
	hostPointers              []uint64 // that the drivers were given, into the program's memory
	modules                   modules
	obstacle                  string // why some of the program's memory is missing from it
}

// capture keeps the process's threads stopped while it reads.
func (p *Process) capture(facts processFacts, request Request) (*image, error) {
	im := &image{handles: newHandleSet(request)}
	threads, stopError := p.stopThreads(request.Moment != Running)
	defer resume(threads)

	mappings, err := p.mappings()
	if err != nil {
		return nil, err
	}
	if request.Moment == Running {
		facts.HeapEnd = mappings.heapEnd()
	}
	im.modules, err = readModules(p, facts, mappings)
	if err != nil {
		return nil, err
	}
	if err := checkAllocator(facts, im.modules); err != nil {
		return nil, err
	}
	tables := im.modules.dispatchTables(p, request.Handles)
	im.modules.classify(tables, request.Table)
	ownPages, err := readMany[allocation](p, facts.OwnPages, facts.OwnPageCount)
	if err != nil {
		return nil, err
	}

	im.hostPointers, err = readMany[uint64](p, facts.HostPointers, facts.HostPointerCount)
	if err != nil {
		return nil, err
	}

	im.heap = newHeap(areasOf(mappings, im.modules, ownPages))
	newSurvey(p, facts, im, mappings, tables, request.Handles).run()
	layoutError := checkLayout(im.heap, facts)
	im.heap.closeSystemMemory(linkMaps(p, facts.LinkMap))
	im.addGlobals(p)
	im.addThreads(p, facts, mappings, threads, request.Moment)

	// A process that died meanwhile reads as zeros, in which everything would be lost.
	if _, err := readOne[processFacts](p, request.Facts); err != nil {
		return nil, errors.New("the process ended during the scan")
	}
	if layoutError != nil {
		return nil, layoutError
	}
	if stopError != nil {
		im.obstacle = stopError.Error()
	}
	for trait, name := range map[int]string{traitJVM: "Java", traitFreeThreadedPython: "free-threaded Python"} {
		if im.modules.with(trait) != nil {
			im.heap.closePlainBlocks()
			im.obstacle = name + "'s heap has dead objects among the living ones, so a handle there proves nothing"
		}
	}
	return im, nil
}

func checkAllocator(facts processFacts, all modules) error {
	switch facts.Allocator {
	case allocatorClearing:
		return nil
	case allocatorNotClearing:
		return errors.New("glibc would not clear freed memory; " +
			"set GLIBC_TUNABLES=glibc.malloc.perturb=255:glibc.malloc.tcache_count=0")
	}
	name := "another library"
	if m := all.with(traitMalloc); m != nil {
		name = filepath.Base(m.Path)
	}
	return fmt.Errorf("the program's allocator is that of %s, and the scan knows only glibc's", name)
}
