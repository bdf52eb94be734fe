// Package snapshot is what the tracker hands to the report: one process's table
// at one moment, grouped, with stacks that are still raw addresses.
package snapshot

import (
	"cltrace/internal/table/timeline"
	"cltrace/internal/table/trail"
	"cltrace/internal/trace/calls"
	"cltrace/internal/trace/record"
)

// Process is a Table and what the trace says of its process.
type Process struct {
	Table
	PID     int
	Command []string
	Host    string
	Rank    *int
	Started uint64 // nanoseconds since 1970
	Millis  uint64 // how long it has been traced
	Forked  bool   // from a process that had used OpenCL
	Running bool
	Exited  bool   // through its exit handlers
	Signal  string // that killed it, where known
	Status  int    // with which it exited, where known
	Exiting bool   // main had returned, or exit had been called
	IsGo    bool   // it is a Go program; traces before version 3 do not say
	// EndedWell says that it is known to have exited with status 0, or to have called exec.
	EndedWell bool
	// Incomplete says why records were lost. It is empty for a complete trace.
	Incomplete string
	// Descendant is false for the run's command or first process, and where that is not known.
	Descendant bool
	// Outlived marks a process that was still running when `cltrace run` gave up waiting.
	Outlived bool
}

// Table is the tracker's findings.
type Table struct {
	Modules map[uint32]Module
	Scripts map[uint32]Script
	Stacks  Stacks

	Sites   []Site
	Leaks   []Leak
	Held    []Held
	Errors  []Error
	PileUps []PileUp
	// Unwatched is the first call whose host memory could not be watched, because the program's frees are not seen; or 0.
	Unwatched CallSite
	History   *timeline.History
	Scan      *Scan // nil unless one was asked for
	Scopes    Scopes
	Keeping   Keeping
	Holders   *Holders // nil unless the process's memory has been searched for them

	Observations

	LeakUses     []LastUse // of the owned objects, by index into Leaks
	ReleasedUses []LastUse // of the released objects that had lived long, by site
	Trails       trail.Steps

	UnknownFunctions []string                // that may make objects, and are not in the table of calls
	Unseen           [calls.KindLimit]uint64 // releases of handles that were never seen created
	Replaced         uint64                  // live objects whose address the driver gave out again
}

// Module is a binary. Size and Modified identify it only if it has no build id.
type Module struct {
	Path, BuildID  string
	Size, Modified uint64
	IsDriver       bool   // known from version 3 on
	Root           string // through which a running process's files are seen, if they are not our own
}

// Script is a Python or Java frame.
type Script struct {
	Language       uint64
	Function, File string
	Line           uint64
}

// CallSite is a call and the stack from which it was made.
type CallSite uint32

const callBits = 12

// CallSiteOf packs a call site. The stack must be below record.MaxID.
func CallSiteOf(stack uint32, call calls.ID) CallSite {
	return CallSite(stack<<callBits | uint32(call))
}

// CallSiteOfSite returns the call site of a record's site, and whether a cltrace can have written that.
func CallSiteOfSite(site uint64) (CallSite, bool) {
	stack, call, _ := record.SplitSite(site)
	return CallSiteOf(stack, calls.ID(call)), stack < record.MaxID && calls.ID(call).Valid()
}

// Stack returns an id in Table.Stacks.
func (p CallSite) Stack() uint32 { return uint32(p) >> callBits }

// Call returns the call.
func (p CallSite) Call() calls.ID { return calls.ID(p & (1<<callBits - 1)) }

// Site is a call site that makes objects of one kind.
type Site struct {
	CallSite
	ReleasedBy                CallSite // the latest last release of any of its objects, or 0
	ReleasedAt                uint64   // the position of that
	Kind                      calls.Kind
	Made, MadeBytes, Released uint64
}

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

// Fault is a type of error.
type Fault uint8

// The faults.
const (
	OverRelease Fault = iota
	RetainAfterRelease
	StrandedUserEvent
	UseAfterRelease
	FreedWhilePending
	ReturnedWhilePending
	ChangedWhilePending
	UseAfterFree // of the host memory under an object, which Life.Released then is the free of
	FaultLimit
)

// Life is where an object was made and last released.
type Life struct {
	Site     uint32 // plus 1; 0 for no life
	Released CallSite
}

// Misuse is one error. Earlier is the object that had the address before.
type Misuse struct {
	Fault         Fault
	At            CallSite
	Life, Earlier Life
	Argument      Argument // of a use after release
	Command       Command  // that was pending. The error has no Life if its memory was the host's
	Again         CallSite // the later write that found the source changed
}

// Error is a misuse and how often it happened.
type Error struct {
	Misuse
	Count uint64
}

// PileUp is the most commands that a queue was given with no wait between them.
type PileUp struct {
	Queue uint32   // its site
	At    CallSite // that enqueued most of them
	Count uint64
}

// Owed is an object that the program owns, with what it takes to release it.
type Owed struct {
	Handle, References uint64
	Parent             uint64 // the context of SVM, or the memory object of a mapping
	Queue              uint64 // of a mapping
	Kind               calls.Kind
	Route              uint16
}
