package snapshot

import (
	"slices"

	"cltrace/internal/trace/calls"
	"cltrace/internal/trace/record"
)

// Call is a call that has not returned.
type Call struct {
	CallSite
	Millis uint64 // how long it has been seen waiting; 0 if it was too young to be seen
	// InCallback says that a callback made the call, and RunsCallback that the call is waiting for one to return.
	InCallback, RunsCallback bool
	IsOwn                    bool // cltrace made the call itself, and it has no stack
	Bad                      *BadHandle
	// UserEvents has the sites of the user events with no status that hold up the queue that it waits on.
	UserEvents []uint32
	Launch     *Launch // the one that the call is making, or else the latest that it waits for
}

// Launch is the latest launch on a queue since the program last waited for it.
type Launch struct {
	CallSite
	Kernel string
	Count  uint64 // of the launches since that wait
}

// BadHandle is a value that a call was given for a handle, and that is no object of the family that it takes.
type BadHandle struct {
	Value    uint64
	Position uint8      // among the call's parameters, from 1
	Wanted   calls.Kind // a family
	Is       calls.Kind // None, unless it is an object of another family
}

// FailedCall is the calls from one call site that have failed. All but Count is of the latest.
type FailedCall struct {
	CallSite
	Count    uint64
	Status   calls.Status
	Position uint64 // in the journal
	Survived bool   // the program went on to make an object or enqueue a command
	Bad      *BadHandle
	Contexts []InContext // one of its objects for each context, if they were of several
}

// InContext is an object and its context, by their sites.
type InContext struct{ Object, Context uint32 }

// Signal is where a thread was when it faulted during exit.
type Signal struct {
	Number uint64
	Stack  uint32
	Stray  bool // the faulting code is in no module, so the stack starts with its caller at best
}

// faults are the signals that a process brings on itself.
var faults = []string{"SIGSEGV", "SIGBUS", "SIGILL", "SIGFPE", "SIGABRT", "SIGTRAP", "SIGSYS"}

// Crashed reports whether the process died of a fault. An unfinished call is the only sign of one whose signal
// nobody saw, or that a handler turned into _exit. One that had stalled is a sign of a hang instead.
func (p *Process) Crashed() bool {
	if p.Signal != "" {
		return slices.Contains(faults, p.Signal)
	}
	isStalled := func(c Call) bool { return c.Millis >= record.StalledMillis }
	diedInCall := len(p.Calls) > 0 && !slices.ContainsFunc(p.Calls, isStalled)
	return !p.Running && !p.Exited && !p.EndedWell && (diedInCall || p.Fault != nil)
}

// CutShort reports whether the process may have meant to release what it owns: it is still running, or it ended
// without its exit handlers while it owned a context or a queue. A Go program has no exit handlers to skip.
func (p *Process) CutShort() bool {
	if p.Running {
		return true
	}
	if p.Exited || p.IsGo && p.Signal == "" && !p.Crashed() {
		return false
	}
	// A forked child that made no context has worked in its copy of its parent's.
	inherits := p.Forked && !slices.ContainsFunc(p.Sites, func(s Site) bool { return s.Kind == calls.Context })
	return slices.ContainsFunc(p.Leaks, func(leak Leak) bool {
		kind := p.Sites[leak.Site].Kind
		return inherits || kind == calls.Context || kind == calls.Queue
	})
}
