package snapshot

import (
	"cltrace/internal/table/trail"
	"cltrace/internal/trace/calls"
	"cltrace/internal/trace/record"
)

// Storage says whose memory an object's bytes are.
type Storage uint8

// The sorts of storage.
const (
	Driver Storage = iota
	Host
	Imported
)

// Leak is owned objects that have the same site, names and history.
type Leak struct {
	Site                     uint32
	Kernel, Name             string
	Intended                 bool
	Reason                   string // for which it is intended
	Storage                  Storage
	Count, Bytes, References uint64
	History                  []Step // of each one of the objects
	Oldest                   []Object
	Scopes                   ScopeCounts // in which the objects were made
	Late                     CallSite    // a release that the loader refused because it had shut down, or 0
	Scanned                  Scanned
	Newest                   uint64   // the position of the latest creation
	MappedReleased           CallSite // of mappings: the last release of an object that some of them map, or 0
	Holders                  Holdings
}

// Step is the retains or the releases made from one call site. A history lists its
// steps in the order in which they first happened.
type Step struct {
	CallSite
	Count uint64
	// Reach is how many steps had begun when this one last happened.
	Reach uint32
}

// IsRelease reports whether the step gave references up.
func (s Step) IsRelease() bool {
	switch calls.Table[s.Call()].Operation {
	case calls.OpRelease, calls.OpFree, calls.OpEnqueueFree:
		return true
	}
	return false
}

// Object is one leaked object.
type Object struct {
	Handle, References, Bytes uint64
	Millis                    uint64 // when it was made
	Thread                    int
	Flags                     uint32 // of a memory object
	Pending                   bool   // a user event that was never completed
	Details                   map[record.Key]string
	Context                   uint64 // the handle of its context, if known
	ContextDevices            string
}

// Held is released objects of one site that the same leaks keep alive.
type Held struct {
	Site         uint32
	Storage      Storage
	Count, Bytes uint64
	Holders      []uint32 // indexes into Table.Leaks
}

// LastUse is how many objects of a group were last used at one call site, which is 0 for those never used.
type LastUse struct {
	Group    uint32
	CallSite CallSite
	Trail    trail.ID // in Table.Trails; only for owned objects
	Count    uint64
}

// Owed is an object that the program owns, with what it takes to release it.
type Owed struct {
	Handle, References uint64
	Parent             uint64 // the context of SVM, or the memory object of a mapping
	Queue              uint64 // of a mapping
	Kind               calls.Kind
	Route              uint16
}
