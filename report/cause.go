package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"cltrace/internal/base/plain"
)

// Cause is the findings of one class and kind that one edit would fix. It is one entry in every format.
type Cause struct {
	// Finding has the totals of the members, and the stacks and the place of the first.
	*Finding
	// ID is unique in a report and stable across builds, in the way of a fingerprint.
	ID      string
	Members []*Finding // the one that is most worth showing comes first
	// Path is the innermost frames that the members have in common. Under recursion it is the shortest of theirs.
	Path Stack
	// Callers are the nearest callers of the place in which the members differ, the largest first.
	// If they differ in none, it is the place's own caller.
	Callers []Caller
	// Spread divides the cause among its processes, the worst first. It is nil in a run of one process.
	Spread []Alike
	// Grows is the growth of the members' sites, if they leak and grow too.
	Grows *Cause
	// Along has findings of other types or kinds that the same edit mends. They are not counted in the totals.
	Along     []*Finding
	Group     Group
	Situation string // the row of the table of advice that Fix comes from
	Remarks   []Remark
	Patch     *Patch // nil unless the command has tried to mend the cause
}

// Caller is the part of a cause that one caller of its place answers for.
type Caller struct {
	*Frame
	Count uint64
}

// Alike is some processes of one program whose parts of a cause are about the same, the largest first.
type Alike []Share

// Remark is a further line of a cause's entry. Text, HTML, SARIF and JUnit all show it.
type Remark struct {
	Text  string // such as "last used by clEnqueueNDRangeKernel"
	Stack Stack  // of the call that Text ends with; may be empty
	// EvenIfFolded marks one that the text shows also where it leaves out the stacks.
	EvenIfFolded bool
}

// Group says how much a cause matters. Causes are listed in this order.
type Group uint8

// The groups. With Listing.ByStack there are none.
const (
	Misuse    Group = iota + 1 // an error
	Worsening                  // it gets worse with more work
	Lost                       // the program has lost the handles
	Repeated                   // the rest, but for the two below
	OneOff                     // each process made one object here, or made them all at start-up
	Kept                       // the program still has all the handles
)

// Place is the line to edit.
func (c *Cause) Place() *Frame { return c.Blame.Place() }

// WithGrowth lists the members, and then those of Grows.
func (c *Cause) WithGrowth() []*Finding {
	if c.Grows == nil {
		return c.Members
	}
	return slices.Concat(c.Members, c.Grows.Members)
}

// IsKnown reports whether the baseline already has all of the cause.
func (c *Cause) IsKnown() bool { return !c.Fails && c.IsTolerated() }

// Headline is the cause in a line: `new leak: 499 events of kernel "blur"`.
func (c *Cause) Headline() string {
	text := c.Labelled() + c.ScanTag()
	switch {
	case c.Baseline == New:
		text = "new " + text
	case c.Was != nil && c.Baseline != Same:
		text += fmt.Sprintf(" (%s from %s, %s)", c.Baseline, plain.Number(c.Was.Count), plain.Bytes(c.Was.Bytes))
	case c.Baseline != "":
		text += " (in the baseline)"
	}
	return text
}

// Labelled is the summary after the rule's name, unless it opens with that, as those of errors and growth do.
func (c *Cause) Labelled() string {
	summary := cmp.Or(c.Summary, c.Kind+" in "+c.Call)
	if strings.HasPrefix(summary, c.Rule()) {
		return summary
	}
	return c.Rule() + ": " + summary
}

// ScanTag is what the scan found, for the end of a title: " [lost]", " [kept by runtime]", or nothing.
func (c *Cause) ScanTag() string {
	switch {
	case c.IsKept() && c.Holder != "":
		return " [kept by " + c.Holder + "]"
	case c.IsKept():
		return " [kept]"
	case !c.IsLost():
		return ""
	case *c.Lost >= c.Count:
		return " [lost]"
	}
	return " [" + plain.Number(*c.Lost) + " lost]"
}

// TitledStack is one of a cause's stacks.
type TitledStack struct {
	Title  string
	Frames Stack
	// IsRetain says that the line to edit is the retainer's.
	IsRetain bool
}

// Stacks lists the cause's stacks, the likeliest to need an edit first.
func (c *Cause) Stacks() []TitledStack {
	var stacks []TitledStack
	for _, retain := range c.Retains() {
		title := fmt.Sprintf("unbalanced %s (%s)", retain.Call, plain.Count(retain.Count, "call"))
		stacks = append(stacks, TitledStack{Title: title, Frames: retain.Stack, IsRetain: true})
	}
	own := TitledStack{Title: c.Call, Frames: c.Stack}
	if c.StackCut != "" {
		own.Title += " (the stack ends early: " + c.StackCut + ")"
	}
	stacks = append(stacks, own)

	add := func(title string, frames Stack) {
		if len(frames) > 0 {
			stacks = append(stacks, TitledStack{Title: title, Frames: frames})
		}
	}
	if e := c.Error; e != nil {
		for _, earlier := range e.EarlierCalls() {
			add(earlier.Title, earlier.Frames)
		}
		if life := e.Earlier; life != nil {
			add("an earlier "+life.Kind+" at this address, created by "+life.Created.Call, life.Created.Stack)
			add("that "+life.Kind+", released by "+life.Released.Call, life.Released.Stack)
		}
	}
	for _, remark := range c.Remarks {
		add(remark.Text, remark.Stack)
	}
	return stacks
}
