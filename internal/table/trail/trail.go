// Package trail remembers which call sites have used each object, so that a report can tell a last use in a loop from
// one that ran once. Objects with the same past share one trail, and so each needs only a number.
package trail

import (
	"iter"
	"math/bits"
	"slices"

	"github.com/kamstrup/intmap"

	"cltrace/internal/trace/record"
	"cltrace/internal/trace/wire"
)

// ID names a trail.
type ID uint32

// The trails that have no steps.
const (
	Unused ID = iota
	Unknown
)

// Beyond these limits, a trail is Unknown.
const (
	maxSteps     = 1 << 16 // of all trails
	maxCallSites = 256     // of one
	// Objects that pass through 30 call sites in random order would fill the book, and slow down every use.
	maxEndingAlike = 128 // trails that end at one call site
)

// Mark is what a step did.
type Mark uint8

// The marks.
const (
	First       Mark = iota // the call site had not used the object before
	Again                   // it had
	Overwritten             // the call at the call site stored its event over the object's handle
)

// Step is the end of a trail.
type Step struct {
	Before   ID
	CallSite uint32
	Mark     Mark
	Latest   uint64 // the position at which some object last took this step
}

// Steps has the last step of each trail.
type Steps []Step

// Last is the zero step for a trail that has none.
func (s Steps) Last(id ID) Step {
	if id <= Unknown {
		return Step{}
	}
	return s[id]
}

// Uses is a trail without an overwrite at its end.
func (s Steps) Uses(id ID) ID {
	if last := s.Last(id); last.Mark == Overwritten {
		return last.Before
	}
	return id
}

// firsts is the part of a trail that has each of its call sites once. Further steps build on that.
func (s Steps) firsts(id ID) ID {
	id = s.Uses(id)
	if last := s.Last(id); last.Mark == Again {
		return last.Before
	}
	return id
}

// CallSites lists the call sites that have used an object.
func (s Steps) CallSites(id ID) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		for at := s.firsts(id); at > Unknown && yield(s[at].CallSite); {
			at = s[at].Before
		}
	}
}

// Has reports whether a call site is known to have used an object.
func (s Steps) Has(id ID, callSite uint32) bool {
	for used := range s.CallSites(id) {
		if used == callSite {
			return true
		}
	}
	return false
}

// Book is all the trails of a process. It is asked at each use of each object, and Go's own maps would take a fifth of
// the follower's time.
type Book struct {
	Steps
	uses, overwrites *intmap.Map[uint64, ID]  // by the key of a step
	endingAt         *intmap.Map[uint64, int] // by the key of a call site after Unused
}

// key is another number for each step. It is mixed, because intmap mostly looks at the low bits.
func key(before ID, callSite uint32) uint64 {
	return bits.RotateLeft64((uint64(before)<<32|uint64(callSite))*record.Mixer, 32)
}

// NewBook has no steps.
func NewBook() Book {
	return Book{
		make(Steps, Unknown+1), intmap.New[uint64, ID](0), intmap.New[uint64, ID](0), intmap.New[uint64, int](0),
	}
}

// Use returns the trail of an object that is used at a call site.
func (b *Book) Use(id ID, callSite uint32, position uint64) ID {
	if last := &b.Steps[id]; last.CallSite == callSite && last.Mark == Again {
		last.Latest = position
		return id
	}
	return b.useElsewhere(b.firsts(id), callSite, position)
}

func (b *Book) useElsewhere(before ID, callSite uint32, position uint64) ID {
	if before == Unknown {
		return Unknown
	}
	id, isKnown := b.uses.Get(key(before, callSite))
	switch {
	case isKnown:
	case len(b.Steps) >= maxSteps, b.countEndingAt(callSite) >= maxEndingAlike:
		return Unknown
	case b.Has(before, callSite):
		id = b.add(Step{Before: before, CallSite: callSite, Mark: Again})
	case len(slices.Collect(b.CallSites(before))) >= maxCallSites:
		return Unknown
	default:
		id = b.add(Step{Before: before, CallSite: callSite, Mark: First})
	}
	b.Steps[id].Latest = position
	return id
}

func (b *Book) countEndingAt(callSite uint32) int {
	count, _ := b.endingAt.Get(key(Unused, callSite))
	return count
}

// Overwrite returns the trail of an event whose handle is written over at a call site. A later use takes that back,
// since the program then has a copy of the handle.
func (b *Book) Overwrite(id ID, callSite uint32) ID {
	id = b.Uses(id)
	if known, isKnown := b.overwrites.Get(key(id, callSite)); isKnown {
		return known
	}
	if len(b.Steps) >= maxSteps {
		return id
	}
	return b.add(Step{Before: id, CallSite: callSite, Mark: Overwritten})
}

func (b *Book) add(step Step) ID {
	id := ID(len(b.Steps))
	b.Steps = append(b.Steps, step)
	if step.Mark == Overwritten {
		b.overwrites.Put(key(step.Before, step.CallSite), id)
	} else {
		b.uses.Put(key(step.Before, step.CallSite), id)
		b.endingAt.Put(key(Unused, step.CallSite), b.countEndingAt(step.CallSite)+1)
	}
	return id
}

// Checkpoint writes the book, or reads into a new one. CallSite codes a call site, and checks it.
func (b *Book) Checkpoint(c *wire.Codec, callSite func(*uint32)) {
	next := Unknown + 1
	wire.Items(c, b.Steps[next:], func(s *Step) {
		wire.Below(c, &s.Before, next)
		callSite(&s.CallSite)
		wire.Below(c, &s.Mark, Overwritten+1)
		c.Uints(&s.Latest)
		next++
	}, func(s Step) { b.add(s) })
}
