package baseline

import (
	"cmp"
	"slices"

	"cltrace/report"
)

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
		ch.over, ch.excess = s.size, s.size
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
		switch was := amount(before[keyOf(s.steps)].Amount); {
		case s.size == was:
			unchanged = append(unchanged, s)
		case s.size.fitsIn(was):
			smaller = append(smaller, s)
		default:
			others = append(others, s)
		}
	}
	return slices.Concat(unchanged, smaller, others)
}
