package snapshot

import "cltrace/internal/table/timeline"

// Keeping is what the program still had when its work was over: as it began to shut down, or else now.
type Keeping struct {
	AtShutdown bool
	// Tests is how many tests the process has run. One that was only started by a test has none.
	Tests uint64
	// Halfway is how many objects had been created halfway through the run, as measured in objects and launches.
	Halfway uint64
	Sites   map[uint32]*Kept
}

// Kept is what one site kept of the objects that it made in tests or, with no tests, in the run's second half.
type Kept struct {
	// All includes what was freed after the last test, as by a fixture that lasts for the session.
	All timeline.Level
	// InBodies is those of All that no fixture made. Unused is those of InBodies that were kept until shutdown,
	// and that later work did not use.
	InBodies, Unused timeline.Level
	ByTest           ScopeCounts // of All
	Evicted          uint64      // outlived their tests, but were freed while the tests went on
}
