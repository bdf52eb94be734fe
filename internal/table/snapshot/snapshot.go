// Package snapshot is what the tracker hands to the report: one process's table
// at one moment, grouped, with stacks that are still raw addresses.
package snapshot

import (
	"cltrace/internal/table/timeline"
	"cltrace/internal/table/trail"
	"cltrace/internal/trace/calls"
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
