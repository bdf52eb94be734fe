package scan

import (
	"cmp"
	"slices"
)

// span is the addresses from low up to, and without, high.
type span struct{ low, high uint64 }

func (s span) has(address uint64) bool { return s.low <= address && address < s.high }

func (s span) size() uint64 { return max(s.high, s.low) - s.low }

func (s span) within(other span) span { return span{max(s.low, other.low), min(s.high, other.high)} }

// aligned shrinks a span to whole words.
func (s span) aligned() span { return span{roundUp(s.low, wordBytes), s.high &^ (wordBytes - 1)} }

// pages widens a span to whole pages.
func (s span) pages() span { return span{s.low &^ (pageBytes - 1), roundUp(s.high, pageBytes)} }

// without returns what is left of a span around some holes, which must be in order.
func (s span) without(holes []span) []span {
	var parts []span
	for _, hole := range holes {
		if hole.within(s).size() == 0 {
			continue
		}
		if hole.low > s.low {
			parts = append(parts, span{s.low, hole.low})
		}
		s.low = hole.high
	}
	if s.size() > 0 {
		parts = append(parts, s)
	}
	return parts
}

// appendJoined lengthens the last span if the new one starts at its end.
func appendJoined(spans []span, s span) []span {
	if last := len(spans) - 1; last >= 0 && spans[last].high == s.low {
		spans[last].high = s.high
		return spans
	}
	return append(spans, s)
}

func sortSpans(spans []span) {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.low, b.low) })
}

func roundUp(n, unit uint64) uint64 { return (n + unit - 1) &^ (unit - 1) }

func anyHas(spans []span, address uint64) bool {
	return slices.ContainsFunc(spans, func(s span) bool { return s.has(address) })
}
