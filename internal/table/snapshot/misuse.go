package snapshot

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

// HasCommand reports whether errors of this type have one.
func (f Fault) HasCommand() bool {
	return f == FreedWhilePending || f == ReturnedWhilePending || f == ChangedWhilePending
}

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

// Argument says how a call came to use a released handle.
type Argument struct {
	Position uint8 // among the call's parameters, from 1; or 0 for an argument of a kernel
	Inside   bool  // the parameter is a list or a structure that has the handle

	Index        uint32   // of a kernel's argument, from 0
	Kernel, Name string   // of the kernel and of its parameter, where known
	Set          CallSite // the call that set it, if that is not the offending one

	Repeated bool // the call had also used the object before its release
}

// Command is one that was pending when its memory died or changed.
type Command struct {
	CallSite  CallSite // of its enqueue
	QueueSite uint32   // plus 1; 0 for a queue that was not seen made
	HasEvent  bool
	Unordered bool // its queue is out of order
}
