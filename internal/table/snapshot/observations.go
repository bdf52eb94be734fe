package snapshot

import "cltrace/internal/table/timeline"

// LargePeak is the peak of live bytes from which even a clean run is told of it.
const LargePeak = 64 << 20

// Observations are what the tracker knows beyond ownership: how the process died, and where its memory went.
type Observations struct {
	Calls       []Call       // the calls that are under way, or were when it died
	InFlight    []Launch     // one for each queue that has launches which nobody has waited for
	FailedCalls []FailedCall // the latest last
	Fault       *Signal
	// Keepers has, for a site whose released contexts have piled up, an object that held one. The latest is last.
	Keepers      []InContext
	Shortages    []Shortage
	FailedBuilds []FailedBuild
	Queued       []Queued
	PeakReleases []Releases
	Measurements []Measurement // of the latest few rounds, in order
	LastReleases []CallSite    // of the dead objects that are still remembered, each call site once
	// EndedThreads has, by index into Leaks, a number for each ended thread that made some of the objects.
	// A thread may be listed more than once.
	EndedThreads map[uint32][]uint64
}

// PileUp is the most commands that a queue was given with no wait between them.
type PileUp struct {
	Queue uint32   // its site
	At    CallSite // that enqueued most of them
	Count uint64
}

// Shortage is the calls from one call site that failed for want of memory. All but Count is of the first.
type Shortage struct {
	CallSite
	Count  uint64
	Status int32  // 0 if the call gives none
	Size   uint64 // that was asked for, where known
	Queued uint64 // bytes that were released and not yet destroyed
	timeline.State
}

// FailedBuild is the builds from one call site that failed, and the start of the first one's log.
type FailedBuild struct {
	CallSite
	Count uint64
	Log   string
}

// Queued is the most that a site has had released and not yet destroyed by the driver.
type Queued struct {
	Site uint32
	timeline.Level
}

// Releases counts the last releases from one call site, among the latest objects of a site with much of a large peak.
type Releases struct {
	Site uint32
	CallSite
	Count uint64
}

// Measurement is the process's memory just before or just after a call.
type Measurement struct {
	CallSite
	Returned bool
	Round    uint64
	Thread   uint64
	Micros   uint64 // since the round began
	Progress uint64 // how much the process had recorded, not counting measurements
	Faults   uint64 // the thread's page faults so far; 0 if unknown
	Memory   timeline.Memory
	Heap     uint64 // bytes that the C allocator has handed out; 0 if unknown
	Writable uint64 // bytes of private mappings, touched or not; 0 if unknown
}
