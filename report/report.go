// Package report is the model of a report: the JSON document of docs/formats.md, and what else its writers show.
// The packages below it each write one format. They only read: whatever is decided is stored here first, by the
// steps in internal/conclude.
package report

import (
	"cmp"
	"slices"
	"strings"
)

// Schema is the version of the JSON document.
const Schema = 1

// The verdicts.
const (
	Clean    = "clean"
	Findings = "findings"
	Unknown  = "unknown"
)

// Report is everything found in one run. Its strings are the user's own text,
// unescaped: each format makes them safe for itself.
type Report struct {
	Schema  int    `json:"schema"`
	Version string `json:"version"` // of cltrace
	Verdict string `json:"verdict"`
	Reason  string `json:"reason"`           // why the gate passed or failed, in a line
	Status  int    `json:"status,omitempty"` // of the command of `cltrace run`: 128+N for signal N
	// Doubts are the reasons why this run cannot be called clean.
	Doubts    []string  `json:"doubts"`
	Processes []Process `json:"processes"`
	Causes    []*Cause  `json:"causes"` // worst first

	// The lists of findings keep the hidden ones, which the outputs leave out.
	Leaks  []*Finding `json:"leaks"` // worst first
	Held   []*Held    `json:"held"`
	Errors []*Finding `json:"errors"`
	Growth []*Finding `json:"growth"`
	// Unconfirmed objects were live when sight of their process was lost. They
	// may have been released since, so they never fail the gate.
	Unconfirmed []*Finding `json:"unconfirmed"`

	Suppressed  []Suppression `json:"suppressed"`   // the rules that hid something
	UnusedRules []Suppression `json:"unused_rules"` // the rules that hid nothing
	Fixed       []*Finding    `json:"fixed"`        // in the baseline and no longer found
	Notes       []Note        `json:"notes"`
	// Sources has the digests of the C and C++ files in the leaks' stacks, so that a patch can tell that one has changed.
	Sources map[string]string `json:"sources,omitempty"`

	// Listed is what the formats list: Causes, or with Listing.ByStack a cause for each finding.
	Listed []*Cause `json:"-"`
	// ListedUnconfirmed and ListedFixed are the same for Unconfirmed and Fixed.
	ListedUnconfirmed, ListedFixed []*Cause `json:"-"`
	// Endings tell of the processes that came to a bad end, or are inside calls. The formats open with them, unless
	// there is a Sequel.
	Endings []*Ending `json:"-"`
	// Sequel is the first ending as the consequence of a leak that kept growing: "then it was killed by SIGKILL".
	// The formats then put it after their headline, and the endings after the findings.
	Sequel string `json:"-"`
	// Patches is set by the command alone, since the library has no parser.
	Patches Patches `json:"-"`
	// Hints say how to get a better report.
	Hints []string `json:"-"`
	// Frames has each frame once. Stacks point into it.
	Frames []*Frame `json:"-"`
	// Sites lists every site of every process, leaking or not. There may be millions, so they are made when a
	// profile or a baseline asks. It is nil in a report that was read from JSON.
	Sites func() []Site `json:"-"`
	// Dormant lists the growth that only a subset of the tests would show, as at a cache that other tests use.
	// A baseline must know it. It is nil in a report that was read from JSON.
	Dormant func() []*Finding `json:"-"`
	// Holders is who holds the live objects of running processes, the largest first.
	Holders []Holder `json:"-"`
	Listing Listing  `json:"-"`
}

// Judged lists the findings that can fail the gate: errors, then leaks, then growth. Hidden ones are left out.
func (r *Report) Judged() []*Finding { return Shown(r.Errors, r.Leaks, r.Growth) }

// All lists every finding of the run, also those that are hidden or unconfirmed.
func (r *Report) All() []*Finding { return slices.Concat(r.Leaks, r.Errors, r.Growth, r.Unconfirmed) }

// Shown joins lists of findings, and leaves out the hidden ones.
func Shown(lists ...[]*Finding) []*Finding {
	return slices.DeleteFunc(slices.Concat(lists...), func(f *Finding) bool { return f.Hidden })
}

// AddDoubt adds a doubt unless the report has it, as it does when the same gate has judged it before.
func (r *Report) AddDoubt(doubt string) {
	if !slices.Contains(r.Doubts, doubt) {
		r.Doubts = append(r.Doubts, doubt)
	}
}

// IsUnsure reports whether the run may have findings that the report lacks.
func (r *Report) IsUnsure() bool { return len(r.Doubts) > 0 || r.Verdict == Unknown }

// DoubtText says in a line why the run cannot be called clean, if that is so.
func (r *Report) DoubtText() string {
	if len(r.Doubts) == 0 && r.Verdict == Unknown {
		return cmp.Or(r.Reason, "no verdict")
	}
	return strings.Join(r.Doubts, "; ")
}

// FailsOnBudget reports whether the gate failed with no finding to show for it, as it does on the peak.
func (r *Report) FailsOnBudget() bool {
	return r.Verdict == Findings && !slices.ContainsFunc(r.Causes, func(c *Cause) bool { return c.Fails })
}

// Made is how many objects the run made.
func (r *Report) Made() (count uint64) {
	for _, process := range r.Processes {
		for _, ofKind := range process.Created {
			count += ofKind
		}
	}
	return count
}

// MadeNothing reports whether the run called OpenCL and yet made no object, as after rejecting every device.
func (r *Report) MadeNothing() bool { return len(r.Processes) > 0 && r.Made() == 0 }

// EndedBy reports whether any process that has a share in a finding ended in one of some ways.
func (r *Report) EndedBy(f *Finding, ends ...string) bool {
	return slices.ContainsFunc(f.Shares, func(s Share) bool { return slices.Contains(ends, r.Processes[s.Process].End) })
}

// Suppression is a rule and what it hid.
type Suppression struct {
	Rule     string `json:"rule"`
	File     string `json:"file,omitempty"`
	Line     int    `json:"line,omitempty"`
	Findings int    `json:"findings"`
	Amount
}

// Site is the totals of one site in one process, for objects of one name.
type Site struct {
	Kind, Call string
	Name       string // the kernel's name or the one given through cltrace.h; may be empty
	Process    int    // an index into Report.Processes
	Stack      Stack
	Live, Made Amount
	Growing    bool
	// Leak is the finding that has the live objects, and Cause is the one that lists it. Both are nil for a site
	// with no live objects, and Cause is nil for one that is hidden.
	Leak  *Finding
	Cause *Cause
}
