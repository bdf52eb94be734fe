// Package trail remembers which call sites have used each object, so that a report can tell a last use in a loop from
// one that ran once. Objects with the same past share one trail, and so each needs only a number.
package trail

import "iter"

// ID names a trail.
type ID uint32

// The trails that have no steps.
const (
	Unused ID = iota
	Unknown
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
