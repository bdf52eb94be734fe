package top

import (
	"slices"

	"cltrace/internal/base/tally"
	"cltrace/internal/frames"
	"cltrace/report"
)

// byCause adds up the sites of each cause. Those with no live objects have no cause, and go by their place.
func byCause(sites []*site) (rows []*site) {
	type rowKey struct {
		process int
		kind    string
		cause   *report.Cause
		place   report.Frame
	}
	keyOf := func(s *site) rowKey { return rowKey{s.Process, s.Kind, s.Cause, frames.Identity(s.lead)} }
	for _, alike := range tally.Groups(sites, keyOf) {
		row := *alike[0]
		row.samples = slices.Clone(row.samples)
		for _, s := range alike[1:] {
			row.add(s)
		}
		rows = append(rows, &row)
	}
	return rows
}

// add counts another site in a row, which keeps the stack of its first.
func (s *site) add(other *site) {
	if s.Name != other.Name {
		s.Name = ""
	}
	s.Live.Add(other.Live.Count, other.Live.Bytes)
	s.Made.Add(other.Made.Count, other.Made.Bytes)
	s.Growing = s.Growing || other.Growing

	// Both end with the latest sample. A site had no objects before its first.
	shorter := other.samples
	if len(shorter) > len(s.samples) {
		shorter, s.samples = s.samples, slices.Clone(shorter)
	}
	for i, sample := range shorter {
		s.samples[len(s.samples)-len(shorter)+i].live.Add(sample.live.Count, sample.live.Bytes)
	}
}
