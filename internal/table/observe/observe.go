// Package observe keeps what a trace tells besides ownership: which test was running, which threads have ended,
// which calls have failed, and how much memory the process had around its calls. The tracker hands it those records,
// and asks it about an object by the object's Birth.
package observe

import (
	"iter"

	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/wire"
)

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

// Decoder reads a checkpoint, and fails it on a call site, a site or a misuse that the table cannot have.
type Decoder struct {
	*wire.Reader
	CallSite func() snapshot.CallSite
	Site     func() uint32
	Misuse   func() snapshot.Misuse
}
