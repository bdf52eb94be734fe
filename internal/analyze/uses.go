package analyze

import (
	"cmp"
	"slices"

	"cltrace/internal/base/tally"
	"cltrace/internal/table/snapshot"
	"cltrace/report"
)

// useTally counts objects by their last use. The zero key counts those that were never used.
type useTally struct{ tally.Of[callKey] }

// addUses counts the last uses of one group.
func (b *Analysis) addUses(p *traced, uses *useTally, list []snapshot.LastUse, group uint32) {
	for _, use := range usesOf(list, group) {
		uses.Add(b.keyIfAny(p, use.CallSite), use.Count)
	}
}

// usesOf is one group's part of a list that is sorted by group.
func usesOf(list []snapshot.LastUse, group uint32) []snapshot.LastUse {
	compare := func(u snapshot.LastUse, group uint32) int { return cmp.Compare(u.Group, group) }
	start, _ := slices.BinarySearchFunc(list, group, compare)
	end, _ := slices.BinarySearchFunc(list, group+1, compare)
	return list[start:end]
}

// addSiteUses counts the objects of one of the tracker's sites that are still owned, or were for long.
func (b *Analysis) addSiteUses(p *traced, uses *useTally, number uint32) {
	if p.leaksOfSite == nil {
		p.leaksOfSite = map[uint32][]uint32{}
		for i := range p.Leaks {
			p.leaksOfSite[p.Leaks[i].Site] = append(p.leaksOfSite[p.Leaks[i].Site], uint32(i))
		}
	}
	b.addUses(p, uses, p.ReleasedUses, number)
	for _, group := range p.leaksOfSite[number] {
		b.addUses(p, uses, p.LeakUses, group)
	}
}

// commonest returns the last use of most of the objects, or nil if most had none. A use wins a tie with none.
func (uses *useTally) commonest() *report.Use {
	var best callKey
	for _, key := range uses.Keys() {
		count, most := uses.Count(key), uses.Count(best)
		if count > most || count == most && best.stack == nil {
			best = key
		}
	}
	return best.use()
}
