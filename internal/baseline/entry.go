package baseline

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"cltrace/report"
)

// class is what findings must have in common before their stacks are compared.
type class struct {
	rule string // "leak", "growth" or the type of error
	kind string
}

func classOf(f *report.Finding) class { return class{f.ClassOrType(), f.Kind} }

// entry allows some objects to the findings whose stacks start with its frames.
type entry struct {
	class
	frames []step
	// holder, for growth, is a variable whose objects the entry takes in from any stack. It then has no frames.
	holder string
	allowance

	place      step   // the line to edit, which is one of the frames
	file       string // of the place
	calledFrom step   // one of the user's lines that lead here, if the frames have none

	findings []*report.Finding // of the report that it was learnt from, if any
	line     int               // at which it starts in the file, if it was read from one
}

// entryAt makes an entry for a sighting's place, which allows nothing yet.
func entryAt(s *sighting) *entry {
	frames := stepsOf(s.blame.Stack[:min(s.blame.At+1, len(s.blame.Stack))])
	return &entry{class: s.class, frames: frames, place: outermost(frames), file: fileName(s.blame.Place().File)}
}

func fileName(path string) string {
	if path == "" {
		return ""
	}
	return asInJSON(filepath.Base(path))
}

// key is equal for entries that would take in the same findings.
func (e *entry) key() string {
	return fmt.Sprintln(e.class, e.holder, "\x00", keyOf(e.frames), e.limit == unlimitedInLibrary)
}

func sorted(byKey map[string]*entry) (entries []*entry) {
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		entries = append(entries, byKey[key])
	}
	return entries
}

// canMove reports whether an entry has frames that an edit or an optimizer may change.
func (e *entry) canMove() bool { return len(e.frames) > 0 && e.limit != unlimitedInLibrary }

// allowance is how much an entry's findings may have.
type allowance struct {
	limit   limit
	tests   map[string]amount // what each test may leak
	anyTest amount            // what the run may leak besides, in a test or outside one

	// eachProcess is another way to pass. For a singleton, every process leaks just that. For a cache, every process
	// may leak any part of it, on top of what its tests may.
	eachProcess amount
	isCache     bool
	programs    []text // whose processes have eachProcess; nil for all
}

// limit says whether an entry counts objects at all.
type limit uint8

const (
	counted limit = iota
	unlimited
	unlimitedInLibrary // the entry takes in only leaks that are a library's fault
)

func (a *allowance) isSingleton() bool { return !a.eachProcess.isZero() && !a.isCache }

func (a *allowance) inTests() (sum amount) {
	for _, part := range a.tests {
		sum = sum.plus(part)
	}
	return sum
}

// total is what a whole run in one process may have.
func (a *allowance) total() amount {
	if a.isCache {
		return a.inTests().plus(a.anyTest.atLeast(a.eachProcess))
	}
	return a.inTests().plus(a.anyTest).atLeast(a.eachProcess)
}
