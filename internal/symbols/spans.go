package symbols

import (
	"cmp"
	"slices"
	"sort"
)

// spans finds the address ranges, which may overlap, that hold an address.
type spans []span

type span struct {
	low, high uint64
	reach     uint64 // the highest end up to here in sorted order
	id        uint64
}

func (s *spans) add(low, high, id uint64) {
	if low < high {
		*s = append(*s, span{low: low, high: high, id: id})
	}
}

// sort must be called between add and holding.
func (s spans) sort() {
	slices.SortFunc(s, func(a, b span) int { return cmp.Compare(a.low, b.low) })
	var reach uint64
	for i := range s {
		reach = max(reach, s[i].high)
		s[i].reach = reach
	}
}

// holding returns the ids of the ranges that hold address, in rising order.
func (s spans) holding(address uint64) []uint64 {
	var ids []uint64
	i := sort.Search(len(s), func(i int) bool { return s[i].low > address })
	for i--; i >= 0 && s[i].reach > address; i-- {
		if s[i].high > address {
			ids = append(ids, s[i].id)
		}
	}
	slices.Sort(ids)
	return ids
}
