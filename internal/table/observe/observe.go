// Package observe keeps what a trace tells besides ownership: which test was running, which threads have ended,
// which calls have failed, what the driver has yet to destroy, and how much memory the process had around its calls.
// The tracker hands it those records, and asks it about an object by the object's Birth.
package observe

import "iter"

// Birth is where in the journal an object was made, and by which thread.
type Birth struct {
	Position uint64
	Thread   int
}

// Living is the tracker's objects that are owned or held. What is kept for their sake is swept once they are gone.
type Living interface {
	Births() iter.Seq[Birth]
	// Len is about how many steps Births takes.
	Len() int
}

const fewestToSweep = 1024

// sweepTimer counts what has been added since the last sweep.
type sweepTimer int

// isDue counts one more. A sweep visits every object, so it waits for as many additions.
func (added *sweepTimer) isDue(living Living) bool {
	*added++
	if int(*added) <= max(fewestToSweep, living.Len()) {
		return false
	}
	*added = 0
	return true
}

// put stores in a map that may still be nil, so that the zero value of each type here is ready.
func put[M ~map[K]V, K comparable, V any](m *M, key K, value V) {
	if *m == nil {
		*m = M{}
	}
	(*m)[key] = value
}
