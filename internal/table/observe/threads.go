package observe

import (
	"slices"

	"cltrace/internal/trace/record"
)

// Threads remembers where in the journal threads ended. The kernel reuses a thread's id, so an
// ended thread is known by the position of its end.
type Threads struct {
	ends  map[int][]uint64 // by id, in order
	sweep sweepTimer
}

func (t *Threads) add(thread int, position uint64) {
	put(&t.ends, thread, append(t.ends[thread], position))
}

// EndOfMaker returns where the thread that made an object ended, or 0 if it has not.
func (t *Threads) EndOfMaker(birth Birth) uint64 {
	positions := t.ends[birth.Thread]
	if at, _ := slices.BinarySearch(positions, birth.Position); at < len(positions) {
		return positions[at]
	}
	return 0
}

// Apply takes in the end of a thread.
func (t *Threads) Apply(position uint64, end record.ThreadEnd, living Living) {
	_, thread := record.SplitWhen(end.Thread)
	t.add(thread, position)
	if t.sweep.isDue(living) {
		t.forgetUnneeded(living)
	}
}

// forgetUnneeded forgets the threads whose objects are all gone.
func (t *Threads) forgetUnneeded(living Living) {
	needed := map[uint64]bool{}
	for birth := range living.Births() {
		needed[t.EndOfMaker(birth)] = true
	}
	var kept Threads
	for thread, positions := range t.ends {
		for _, position := range positions {
			if needed[position] {
				kept.add(thread, position)
			}
		}
	}
	*t = kept
}
