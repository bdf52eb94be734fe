// Package baseline compares a run with the findings that are already known, so that only new ones fail the gate. The
// comparison holds when tests are shuffled, sharded or spread over workers. docs/baselines.md has the rules.
//
// A baseline is a list of entries, read from the file that --gen-baseline writes or learnt from a JSON report. A
// comparison gives each finding to an entry (match.go, moved.go), and weighs it against what that allows (weigh.go).
package baseline

import (
	"bytes"
	"fmt"

	"cltrace/internal/base/textfile"
	"cltrace/internal/cause"
	"cltrace/report"
)

// Baseline is what a run may find and still pass.
type Baseline struct {
	// SameWork says that the run to be compared did the same work as the baseline's, whatever its commands were.
	SameWork bool

	entries    []*entry
	tests      int    // how many ran
	commands   string // see hashCommands
	symbols    map[string]naming
	incomplete bool // the run was not fully traced, so the baseline may lack findings

	path    string         // of the file
	version int            // of the YAML file
	stored  *report.Report // the JSON report that the entries are learnt from; nil for the YAML file
}

// class is what findings must have in common before their stacks are compared.
type class struct {
	rule string // "leak", "growth" or the type of error
	kind string
}

// entry allows some objects to the findings whose stacks start with its frames.
type entry struct {
	class
	frames []step
	place  int // the position in frames of the line to edit
	// holder, for growth, is a variable whose objects the entry takes in from any stack. It then has no frames.
	holder string
	file   string // of the place
	// calledFrom is one of the user's lines that lead here, for an entry whose frames have none.
	calledFrom string

	tests   map[string]amount // what each test may leak
	anyTest amount            // what the run may leak besides, in a test or outside one
	limit   limit

	// eachProcess is another way to pass: every process leaks just that, as with a singleton. If isCache is set,
	// any part of it will do.
	eachProcess amount
	isCache     bool
	programs    []string // whose processes have eachProcess; nil for all

	findings []*report.Finding // of the report that it was learnt from, if any
	line     int               // at which it starts in the file, if it was read from one
}

// limit says whether an entry counts objects at all.
type limit uint8

const (
	counted limit = iota
	unlimited
	unlimitedInLibrary // the entry takes in only leaks that are a library's fault
)

// key is equal for entries that would take in the same findings.
func (e *entry) key() string {
	return fmt.Sprintln(e.class, e.holder, "\x00", keyOf(e.frames), e.limit == unlimitedInLibrary)
}

// total is what a whole run in one process may have.
func (e *entry) total() amount {
	sum := e.anyTest
	if e.isCache {
		sum = sum.atLeast(e.eachProcess)
	}
	for _, part := range e.tests {
		sum = sum.plus(part)
	}
	return sum.atLeast(e.eachProcess)
}

// Load reads a JSON report, or the file that --gen-baseline wrote.
func Load(path string) (b *Baseline, err error) {
	text, err := textfile.Read(path, report.MaxFileBytes)
	switch {
	case err != nil:
	case isFile(text):
		b, err = read(text)
	default:
		var stored *report.Report
		if stored, err = report.ReadJSON(bytes.NewReader(text)); err == nil {
			b = Of(stored)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	b.path = path
	return b, nil
}

// Of makes a baseline of an earlier report. Its entries are learnt by Compare, which knows how findings are grouped.
func Of(stored *report.Report) *Baseline {
	for _, f := range stored.Leaks {
		f.SetAside = false // a later report of the same running process is compared with these
	}
	cause.Place(stored.All())
	b := describe(stored)
	b.stored = stored
	return b
}
