package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"cltrace/internal/base/plain"
)

// The classes of finding.
const (
	ClassLeak   = "leak"
	ClassError  = "error"
	ClassGrowth = "growth"
)

// How a finding compares with a baseline.
const (
	New    = "new"
	Grown  = "grown"
	Same   = "same"
	Shrunk = "shrunk"
)

// Finding is a site that leaks or grows, or an error.
type Finding struct {
	Class string `json:"class"`
	Kind  string `json:"kind"`
	Call  string `json:"call"`
	// Fingerprint is unique in a report and stable across builds. Findings that
	// differ only in their lines share the part before "-".
	Fingerprint string `json:"fingerprint"`
	Summary     string `json:"summary"` // a headline such as `499 events of kernel "blur"`
	Fix         string `json:"fix"`
	Stack       Stack  `json:"stack"`               // of the creation, or of an error's offending call
	StackCut    string `json:"stack_cut,omitempty"` // why the stack ends early
	// TidyFrames is how many of the innermost frames of Blame.Stack a site that leaks nothing has too.
	// The interpreter's frames are not counted.
	TidyFrames int `json:"tidy_frames,omitempty"`
	// RecursionAt is set if such a site differs from this one only in its depth of recursion. It counts the frames
	// inside the recursive function, in the same way.
	RecursionAt *int    `json:"recursion_at,omitempty"`
	Shares      []Share `json:"processes"`
	// Tests divides the shares further. What was made outside any test is left out.
	Tests []TestShare `json:"tests,omitempty"`
	// NewIn has the tests that made more than the baseline allows them.
	NewIn    []NameCount `json:"new_in,omitempty"`
	Baseline string      `json:"baseline,omitempty"` // New, Grown, Same or Shrunk; empty with no baseline
	Was      *Amount     `json:"was,omitempty"`      // the baseline's figures
	Fails    bool        `json:"fails"`              // whether it fails the gate
	Hidden   bool        `json:"-"`                  // by a suppression
	// Amount is a leak's objects, an error's calls, or the highest level that growth reached.
	Amount

	// One of these is set, according to Class. The fields of the other two must not be read. In JSON they stand
	// beside those above.
	*Leak   `json:"-"`
	*Error  `json:"-"`
	*Growth `json:"-"`

	LastUse *Use        `json:"last_use,omitempty"` // of most of the objects; nil if they were never used
	Scopes  []NameCount `json:"scopes"`             // in which the objects or the calls were made, the largest first
	// Holders are the variables that hold a leak's or a growth's objects, the largest first. If one was looked for
	// and none was found, NoHolder says why.
	Holders  []Holder `json:"holders"`
	NoHolder string   `json:"no_holder,omitempty"`

	Blame Blame `json:"-"`
	// Allowed is how much of the finding the baseline tolerates.
	Allowed Allowance `json:"-"`
	// Undecided says why the finding cannot be held against the baseline or the rules, and so cannot fail.
	Undecided string `json:"-"`
}

// Blame is where a finding's fault lies.
type Blame struct {
	// Stack is the finding's own. But it is that of the first retain with no release if there is one, and that of a
	// pending command if the free has none of the reader's code.
	Stack Stack
	At    int // the position of the line to edit
	End   int // the frames before this position tell the finding from every tidy site
}

// Place is the line to edit.
func (b Blame) Place() *Frame { return b.Stack.At(b.At) }

// Path is the innermost frames, up to End, without the interpreter's. It may be a part of Stack.
func (b Blame) Path() Stack { return slices.Clip(b.Stack[:b.End].WithoutInterpreter()) }

// Allowance is the part of a finding that a baseline tolerates, and of the released memory that it keeps alive.
type Allowance struct {
	Amount
	HeldBytes uint64
}

// Rule is what the finding is called: the name of a row of Rules.
func (f *Finding) Rule() string {
	switch {
	case f.Leak != nil && f.Unconfirmed:
		return RuleUnconfirmed
	case f.Leak != nil && f.Live:
		return RuleLive
	}
	return f.ClassOrType()
}

// ClassOrType is the type of an error, and the class of any other finding.
func (f *Finding) ClassOrType() string {
	if f.Error != nil {
		return f.Type
	}
	return f.Class
}

// Noun is what the finding's objects are called in a sentence.
func (f *Finding) Noun() string { return Noun(f.Kind, f.Call) }

// Retains lists a leak's retains that have no release. Other findings have none.
func (f *Finding) Retains() []Reference {
	if f.Leak == nil {
		return nil
	}
	return f.Unbalanced
}

// IsSeveralPerProcess reports whether some process has more than one of the objects or calls.
func (f *Finding) IsSeveralPerProcess() bool { return f.Count > uint64(max(1, len(f.Shares))) }

// IsTolerated reports whether the baseline already has all of the finding.
func (f *Finding) IsTolerated() bool { return f.Baseline == Same || f.Baseline == Shrunk }

// BlamedScopes is Scopes without those that the baseline excuses.
func (f *Finding) BlamedScopes() []NameCount {
	switch {
	case len(f.NewIn) > 0:
		return f.NewIn
	case f.IsTolerated():
		return nil
	}
	return f.Scopes
}

// Amount is a number of objects and the requested bytes that they own.
type Amount struct {
	Count uint64 `json:"count"`
	Bytes uint64 `json:"bytes"`
}

// Add counts further objects. The sums stop at the largest number, since one that wrapped would fit any budget.
func (a *Amount) Add(count, bytes uint64) {
	a.Count += min(count, math.MaxUint64-a.Count)
	a.Bytes += min(bytes, math.MaxUint64-a.Bytes)
}

// LargerFirst orders amounts by their bytes, and then by their count.
func LargerFirst(a, b Amount) int {
	return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(b.Count, a.Count))
}

// Words is the amount in a sentence: "3 buffers (1.5 KiB)".
func (a Amount) Words(noun string) string {
	if a.Bytes == 0 {
		return plain.Count(a.Count, noun)
	}
	return fmt.Sprintf("%s (%s)", plain.Count(a.Count, noun), plain.Bytes(a.Bytes))
}

// Share is one process's part of a finding.
type Share struct {
	Process int `json:"process"` // an index into Report.Processes
	PID     int `json:"pid"`
	Amount
}

// TestShare is one test's part of a process's share. Outside any test, a thread's outermost scope counts as one.
type TestShare struct {
	Process int    `json:"process"`
	Test    string `json:"test"`
	Amount
	Reused uint64 `json:"reused,omitempty"` // the objects that a later test used
}

// NameCount is a name, such as a test's or a kernel's, and how many of a finding's objects have it.
type NameCount struct {
	Name  string `json:"name"`
	Count uint64 `json:"count"`
}

// CommonerFirst orders names by their counts, and then by the alphabet.
func CommonerFirst(a, b NameCount) int {
	return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Name, b.Name))
}

// Use is an OpenCL call and where it was made.
type Use struct {
	Call  string `json:"call"`
	Stack Stack  `json:"stack"`
}

// Reference is a number of calls along one stack that took or gave up a reference.
type Reference struct {
	Call  string `json:"call"`
	Count uint64 `json:"count"`
	Stack Stack  `json:"stack"`
}
