package baseline

import (
	"slices"
	"sync"

	"cltrace/report"
)

// comparison is a run whose findings have been given to a baseline's entries.
type comparison struct {
	*Baseline
	coverage
	r *report.Report

	judged  []*report.Finding
	members map[*entry][]*sighting
	unknown []*sighting // those of no entry
	// unjudged has the findings that are hidden, unconfirmed, dormant or merely live. They use up no allowance, and
	// only show that their entries are not fixed.
	unjudged map[*entry][]*sighting

	symbolsNow map[string]naming
	activity   func() activity // slow for a large run, and seldom needed
}

func (b *Baseline) newComparison(r *report.Report) *comparison {
	c := &comparison{Baseline: b, coverage: b.coverageBy(r), r: r, judged: judgedIn(r), symbolsNow: namings(r)}
	c.activity = sync.OnceValue(func() activity { return b.activityIn(r) })
	c.members, c.unknown = match(b.entries, sightingsOf(r, c.judged))
	unjudged := sightingsOf(r, slices.DeleteFunc(r.All(), isJudged))
	if slices.ContainsFunc(b.entries, func(e *entry) bool { return e.rule == report.ClassGrowth && !c.isFound(e) }) {
		unjudged = append(unjudged, dormantIn(r)...)
	}
	c.unjudged, _ = match(b.entries, unjudged)
	c.followMoves()
	return c
}

func isJudged(f *report.Finding) bool {
	return !f.Hidden && !f.IsSetAside() && f.Rule() != report.RuleUnconfirmed
}

func judgedIn(r *report.Report) []*report.Finding {
	return slices.DeleteFunc(r.All(), func(f *report.Finding) bool { return !isJudged(f) })
}

func (c *comparison) isFound(e *entry) bool { return c.members[e] != nil || c.unjudged[e] != nil }

// Compare marks each finding as new, grown, same or shrunk, and lists in r.Fixed those of the baseline that are gone.
// The findings have been placed, and the suppressions have hidden theirs.
func (b *Baseline) Compare(r *report.Report) {
	if old := b.stored; old != nil {
		// The first release's reports have no causes, and lack what it takes to find them.
		if seen := sightingsOf(old, judgedIn(old)); r.Listing.ByStack || old.Causes == nil {
			b.entries = entriesByStack(seen)
		} else {
			b.entries = learner{r: old}.entries(seen)
		}
	}
	c := b.newComparison(r)
	c.excuseGrowthOfUnlimitedLeaks()
	exceeded := c.label()
	r.Fixed = c.fixed()
	c.addNotes(exceeded)
	c.leaveUnnamedUndecided()
}

// excuseGrowthOfUnlimitedLeaks lets a leak with no limit become so large that it counts as growth too. If a variable
// holds the objects, that is a fault of its own.
func (c *comparison) excuseGrowthOfUnlimitedLeaks() {
	siteOf := func(s *sighting) string { return s.kind + keyOf(stepsOf(s.finding.Stack)) }
	sites := map[string]bool{}
	for e, seen := range c.members {
		for _, s := range seen {
			if e.limit != counted {
				sites[siteOf(s)] = true
			}
		}
	}
	c.unknown = slices.DeleteFunc(c.unknown, func(s *sighting) bool {
		return s.rule == report.ClassGrowth && s.holders() == nil && sites[siteOf(s)]
	})
}
