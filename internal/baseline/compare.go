package baseline

import (
	"cmp"
	"slices"

	"cltrace/report"
)

type comparison struct {
	ran map[string]bool
	// isShard says that fewer tests ran than in the baseline. Otherwise a missing one was renamed or removed.
	isShard bool
	// isSameRun says that there are no tests to go by, and that the commands were those of the baseline.
	isSameRun bool

	allowed, over map[*report.Finding]amount
	blamed        map[*report.Finding]map[string]uint64
}

// compareCauses labels some of a report's findings as new, grown, same or shrunk. The others, such as those that are
// suppressed, use up no allowance, and keep their causes from being called fixed. It returns the
// baseline's findings whose code ran and left nothing.
func (b *Baseline) compareCauses(r *report.Report, judged, others []*report.Finding) (gone []*report.Finding) {
	c := &comparison{
		ran: testsRun(r), allowed: map[*report.Finding]amount{}, over: map[*report.Finding]amount{},
		blamed: map[*report.Finding]map[string]uint64{},
	}
	c.isShard = len(c.ran) > 0 && len(c.ran) < b.tests
	c.isSameRun = b.tests == 0 && (b.SameWork || b.commands == hashCommands(r))
	for _, v := range judged {
		c.allowed[v] = amount(v.Amount)
	}

	claims, isMatched := claimsOf(judged), map[*claim]bool{}
	members, shrinkage := match(b.causes, claims), map[*report.Finding]amount{}
	for cause, claims := range members {
		for _, claim := range claims {
			isMatched[claim] = true
		}
		shrinkage[claims[0].whole] = c.judge(cause, claims)
	}
	for _, claim := range claims {
		if !isMatched[claim] {
			c.allowed[claim.whole], c.over[claim.whole] = amount{}, amount(claim.whole.Amount)
		}
	}

	for _, v := range judged {
		c.label(v, shrinkage[v])
		// The objects that are tolerated may keep alive their part of what the leak does.
		allowed := report.Amount(c.allowed[v])
		held := float64(v.HeldBytes()) * float64(allowed.Count) / float64(max(v.Count, 1))
		v.Allowed = report.Allowance{Amount: allowed, HeldBytes: uint64(held)}
	}
	return c.gone(b, r, members, match(b.causes, claimsOf(others)))
}

// judge compares a cause's totals, and notes what its claims have too much. It returns by how much it has shrunk.
func (c *comparison) judge(known *cause, claims []*claim) (shrinkage amount) {
	var sum balance
	parts := known.divide(familiarFirst(known, claims))
	for _, e := range known.entries {
		b := c.weigh(e, parts[e])
		sum.excess, sum.spare, sum.gone = sum.excess.plus(b.excess), sum.spare.plus(b.spare), sum.gone.plus(b.gone)
		sum.suspects = append(sum.suspects, b.suspects...)
	}
	excess := sum.excess.beyond(sum.spare)
	if excess.isZero() {
		return sum.gone.beyond(sum.excess)
	}
	for _, s := range sum.suspects {
		f, part := s.claim.whole, s.atMost(excess)
		c.over[f], c.allowed[f], excess = c.over[f].plus(s.amount), c.allowed[f].beyond(part), excess.beyond(part)
		if s.test != "" {
			if c.blamed[f] == nil {
				c.blamed[f] = map[string]uint64{}
			}
			c.blamed[f][s.test] += max(s.Count, 1) // the same objects may have become larger
		}
	}
	return amount{}
}

// familiarFirst lets the stacks that the baseline had use its allowance, so that an excess falls on the others.
func familiarFirst(known *cause, claims []*claim) []*claim {
	before := map[string]amount{}
	key := func(steps []step) string { return join(names(steps)) + sources(steps) }
	for _, v := range known.findings {
		k := key(stepsOf(v.Blame.Stack))
		before[k] = before[k].plus(amount(v.Amount))
	}
	var familiar, others []*claim
	for _, claim := range claims {
		if amount(claim.whole.Amount).beyond(before[key(claim.steps)]).isZero() {
			familiar = append(familiar, claim)
		} else {
			others = append(others, claim)
		}
	}
	return append(familiar, others...)
}

func (c *comparison) label(v *report.Finding, shrinkage amount) {
	now, over := amount(v.Amount), c.over[v]
	v.Baseline, v.Was, v.NewIn = report.Same, new(v.Amount), nil
	switch {
	case !over.isZero() && over.Count >= now.Count:
		v.Baseline, v.Was = report.New, nil
	case !over.isZero():
		v.Baseline, v.Was = report.Grown, new(report.Amount(now.beyond(over)))
	case !shrinkage.isZero():
		v.Baseline, v.Was = report.Shrunk, new(report.Amount(now.plus(shrinkage)))
	}
	if v.Baseline == report.New {
		v.NewIn = slices.Clone(v.Scopes)
		return
	}
	for test, count := range c.blamed[v] {
		v.NewIn = append(v.NewIn, report.NameCount{Name: test, Count: count})
	}
	slices.SortFunc(v.NewIn, func(a, b report.NameCount) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Name, b.Name))
	})
}
