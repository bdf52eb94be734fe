// Package cause finds the line to edit for each finding, gathers the findings that one edit would fix, and puts
// those causes in order.
package cause

import (
	"slices"

	"cltrace/internal/base/tally"
	"cltrace/internal/frames"
	"cltrace/report"
)

// Place decides where each finding's fault lies, unless that is known already.
func Place(findings []*report.Finding) {
	for _, f := range findings {
		if f.Blame.Stack != nil {
			continue
		}
		if retains := f.Retains(); len(retains) > 0 {
			f.Blame = frames.BlameRetain(retains[0].Stack, f.TidyFrames)
		} else if f.Error != nil && f.Command != nil && !hasOwnCode(f.Stack) && hasOwnCode(f.Command.Stack) {
			// A tail call, as in a static's destructor, can leave a free with nothing to edit. The wait goes after the enqueue.
			f.Blame = frames.Blame(f.Command.Stack, 0)
		} else {
			f.Blame = frames.Blame(f.Stack, f.TidyFrames)
		}
		// The callers of a recursion are not to blame for its depth. The path stays, since ids are made of it.
		if f.RecursionAt != nil {
			f.Blame.At = min(f.Blame.At, frames.Blame(f.Stack, *f.RecursionAt).At)
		}
	}
}

func hasOwnCode(stack report.Stack) bool {
	return len(stack) > 0 && frames.IsOwn(stack, frames.LeadIndex(stack))
}

// Key is equal for the findings that one edit would fix.
type Key struct {
	rule, kind string
	start      string // the frames up to the innermost line of the user's
	place      uint32
	holder     string // of growth, instead of the two above
}

// KeyOf leaves out the frames between the user's innermost line and the place. A recursive function that tidies up on
// some paths has other frames there at each depth, and yet lacks just one release.
//
// Growth is mended where it is held, however many lines have made the objects.
func KeyOf(f *report.Finding, numbers *frames.Numbers) Key {
	if holder := f.MainHolder().Variable(); f.Growth != nil && holder != "" {
		return Key{rule: f.Class, kind: f.Kind, holder: holder}
	}
	stack := f.Blame.Stack
	start := stack[:min(frames.LeadIndex(stack)+1, len(stack))]
	return Key{rule: f.ClassOrType(), kind: f.Kind, start: numbers.Key(start), place: numbers.Of(f.Blame.Place())}
}

// Group makes the report's causes of its findings, which have been placed and judged. Hidden ones are in none.
func Group(r *report.Report) {
	g := grouping{report: r, numbers: frames.NewNumbers(), growthOf: map[*report.Finding]*report.Finding{}}
	apart := g.pairGrowthWithLeaks()
	r.Causes = g.gatherAlong(g.byCause(apart))
	sortWorstFirst(r.Causes)
	r.Holders = listHolders(r)

	list := g.byCause
	r.Listed = r.Causes
	if r.Listing.ByStack {
		list = g.byStack
		r.Listed = list(apart)
	}
	r.ListedUnconfirmed, r.ListedFixed = list(report.Shown(r.Unconfirmed)), list(r.Fixed)
}

type grouping struct {
	report   *report.Report
	numbers  *frames.Numbers
	growthOf map[*report.Finding]*report.Finding // by the leak of the same site
}

// pairGrowthWithLeaks sees that a site which both leaks and grows is listed once, as a leak.
// Released contexts that pile up are other objects than the leak's, and stay apart.
// It returns the findings that are to be listed.
func (g *grouping) pairGrowthWithLeaks() []*report.Finding {
	r := g.report
	siteOf := func(f *report.Finding) string { return f.Kind + " " + f.Call + " " + g.numbers.Key(f.Stack) }
	growing, isPaired := map[string]*report.Finding{}, map[*report.Finding]bool{}
	for _, growth := range report.Shown(r.Growth) {
		if growth.Keeper == nil {
			growing[siteOf(growth)] = growth
		}
	}
	for _, leak := range report.Shown(r.Leaks) {
		if growth := growing[siteOf(leak)]; growth != nil {
			g.growthOf[leak], isPaired[growth] = growth, true
		}
	}
	return slices.DeleteFunc(r.Judged(), func(f *report.Finding) bool { return isPaired[f] })
}

func (g *grouping) byCause(findings []*report.Finding) (causes []*report.Cause) {
	type keyOrLive struct {
		Key
		isLive bool // live objects stay apart from leaks
	}
	keyOf := func(f *report.Finding) keyOrLive { return keyOrLive{KeyOf(f, g.numbers), f.IsLive()} }
	for _, members := range tally.Groups(findings, keyOf) {
		causes = append(causes, &report.Cause{Members: members})
	}
	g.name(causes)
	for _, c := range causes {
		g.fill(c)
	}
	return causes
}

func (g *grouping) byStack(findings []*report.Finding) (causes []*report.Cause) {
	for _, f := range findings {
		c := &report.Cause{ID: f.Fingerprint, Members: []*report.Finding{f}}
		g.fill(c)
		causes = append(causes, c)
	}
	return causes
}

// fill works out the rest of a cause from its members.
func (g *grouping) fill(c *report.Cause) {
	c.Finding = merge(c.Members)
	c.Callers, c.Spread = callersOf(c.Members, g.numbers), spread(g.report, c)
	var grows []*report.Finding
	for _, member := range c.Members {
		if growth := g.growthOf[member]; growth != nil {
			grows = append(grows, growth)
		}
	}
	if grows != nil {
		c.Grows = &report.Cause{Finding: merge(grows), Members: grows}
		c.Fails = c.Fails || c.Grows.Fails
	}
}

// listHolders sums up who holds the objects of the processes that are still running.
func listHolders(r *report.Report) []report.Holder {
	var all []report.Holder
	for _, f := range report.Shown(r.Leaks) {
		if r.EndedBy(f, report.Running) {
			all = append(all, f.Holders...)
		}
	}
	return report.MergeHolders(all)
}
