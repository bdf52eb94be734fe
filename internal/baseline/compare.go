package baseline

import (
	"cmp"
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
	c.unknown = c.followMoves(c.unknown)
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
			if e.rule == report.ClassLeak && e.limit != counted {
				sites[siteOf(s)] = true
			}
		}
	}
	c.unknown = slices.DeleteFunc(c.unknown, func(s *sighting) bool {
		return s.rule == report.ClassGrowth && s.holders() == nil && sites[siteOf(s)]
	})
}

// change is how one finding differs from the baseline.
type change struct {
	over      amount // the part that is marked as new
	excess    amount // the part that counts against a budget; less than over if another test left some allowance
	shrinkage amount
	heldBytes uint64            // that the same stack kept alive in the stored report, if there is one
	tests     map[string]uint64 // those that made the part that is over
}

// label marks the findings, and returns the entries that allow less than the run has.
func (c *comparison) label() (exceeded []*entry) {
	changes := map[*report.Finding]*change{}
	for _, f := range c.judged {
		changes[f] = &change{tests: map[string]uint64{}}
	}
	for _, e := range c.entries {
		seen := c.members[e]
		if len(seen) == 0 {
			continue
		}
		before := e.storedByStack()
		o := c.weigh(e, familiarFirst(seen, before))
		if o.excess.isZero() {
			changes[seen[0].finding].shrinkage = o.shrinkage
			continue
		}
		exceeded = append(exceeded, e)
		for _, s := range o.suspects {
			ch, part := changes[s.finding], s.atMost(o.excess)
			ch.over, ch.excess, o.excess = ch.over.plus(s.amount), ch.excess.plus(part), o.excess.beyond(part)
			ch.heldBytes = before[keyOf(s.steps)].HeldBytes
			if s.test != "" {
				ch.tests[s.test] += max(s.Count, 1) // the same objects may have become larger
			}
		}
	}
	for _, s := range c.unknown {
		ch := changes[s.finding]
		ch.over, ch.excess = amount(s.finding.Amount), amount(s.finding.Amount)
	}
	for f, ch := range changes {
		ch.mark(f)
	}
	return exceeded
}

func (ch *change) mark(f *report.Finding) {
	now := amount(f.Amount)
	// The objects that are allowed may keep alive what they did before, or else their part of what the leak does.
	allowed := report.Amount(now.beyond(ch.excess))
	held := float64(f.HeldBytes()) * float64(allowed.Count) / float64(max(f.Count, 1))
	f.Allowed = report.Allowance{Amount: allowed, HeldBytes: cmp.Or(ch.heldBytes, uint64(held))}

	f.Baseline, f.Was, f.NewIn = report.Same, new(f.Amount), nil
	switch {
	case !ch.over.isZero() && ch.over.Count >= now.Count:
		f.Baseline, f.Was, f.NewIn = report.New, nil, slices.Clone(f.Scopes)
	case !ch.over.isZero():
		f.Baseline, f.Was = report.Grown, new(report.Amount(now.beyond(ch.over)))
		for test, count := range ch.tests {
			f.NewIn = append(f.NewIn, report.NameCount{Name: test, Count: count})
		}
		slices.SortFunc(f.NewIn, report.CommonerFirst)
	case !ch.shrinkage.isZero():
		f.Baseline, f.Was = report.Shrunk, new(report.Amount(now.plus(ch.shrinkage)))
	}
}

// storedByStack adds up the findings that an entry was learnt from, by their stacks.
func (e *entry) storedByStack() map[string]report.Allowance {
	sums := map[string]report.Allowance{}
	for _, f := range e.findings {
		key := keyOf(stepsOf(f.Blame.Stack))
		sum := sums[key]
		sum.Add(f.Count, f.Bytes)
		sum.HeldBytes += f.HeldBytes()
		sums[key] = sum
	}
	return sums
}

// familiarFirst lets the stacks that the stored report had use the allowance first, so that the blame for an excess
// falls on the others.
func familiarFirst(seen []*sighting, before map[string]report.Allowance) []*sighting {
	var unchanged, smaller, others []*sighting
	for _, s := range seen {
		switch now, was := amount(s.finding.Amount), amount(before[keyOf(s.steps)].Amount); {
		case now == was:
			unchanged = append(unchanged, s)
		case now.fitsIn(was):
			smaller = append(smaller, s)
		default:
			others = append(others, s)
		}
	}
	return slices.Concat(unchanged, smaller, others)
}
