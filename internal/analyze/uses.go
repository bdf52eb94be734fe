package analyze

import (
	"cmp"
	"slices"

	"cltrace/internal/analyze/stacks"
	"cltrace/internal/base/tally"
	"cltrace/internal/table/snapshot"
	"cltrace/report"
)

// useTally counts objects by their last use.
type useTally struct {
	tally.Of[stacks.Call]
	unused uint64
}

func (t *useTally) add(p *traced, uses []snapshot.LastUse) {
	for _, use := range uses {
		if use.CallSite == 0 {
			t.unused += use.Count
		} else {
			t.Add(p.Call(use.CallSite), use.Count)
		}
	}
}

// commonest returns the last use of most of the objects, or nil if more had none.
func (t *useTally) commonest() *report.Use {
	if uses := t.LargestFirst(); len(uses) > 0 && t.Count(uses[0]) >= t.unused {
		return new(uses[0].Use())
	}
	return nil
}

// usesOf is one group's part of a list that is sorted by group.
func usesOf(list []snapshot.LastUse, group uint32) []snapshot.LastUse {
	compare := func(u snapshot.LastUse, group uint32) int { return cmp.Compare(u.Group, group) }
	start, _ := slices.BinarySearchFunc(list, group, compare)
	end, _ := slices.BinarySearchFunc(list, group+1, compare)
	return list[start:end]
}

// usesBySite lists the last uses of the objects that are still owned, or were for long. Its groups are the tracker's
// sites.
func (p *traced) usesBySite() []snapshot.LastUse {
	uses := slices.Clone(p.ReleasedUses)
	for _, use := range p.LeakUses {
		use.Group = p.Leaks[use.Group].Site
		uses = append(uses, use)
	}
	slices.SortStableFunc(uses, func(a, b snapshot.LastUse) int { return cmp.Compare(a.Group, b.Group) })
	return uses
}
