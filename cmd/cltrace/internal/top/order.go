package top

import (
	"cmp"
	"slices"

	"cltrace/internal/cause"
)

// order is what the rows are sorted by: a value of --sort.
type order string

const (
	worstFirst order = "worst"
	byBytes    order = "bytes"
	byCount    order = "count"
	byRate     order = "rate"
)

// sorted returns the rows, largest first.
func (s *snapshot) sorted(by order) []*site {
	return slices.SortedStableFunc(slices.Values(s.sites), func(a, b *site) int {
		return cmp.Or(cmp.Compare(b.measure(by), a.measure(by)), cmp.Compare(b.cost(), a.cost()))
	})
}

func (s *site) measure(by order) float64 {
	switch {
	case by == byBytes:
		return float64(s.Live.Bytes)
	case by == byCount:
		return float64(s.Live.Count)
	case by == byRate:
		rate, _ := s.rate()
		return rate
	case s.Growing:
		return 1
	}
	return 0
}

func (s *site) cost() float64 { return cause.Cost(s.Kind, s.Live) }
