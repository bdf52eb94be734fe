package cause

import (
	"cmp"
	"slices"

	"cltrace/internal/frames"
	"cltrace/report"
)

// Parts adds up, by cause, what some sites had live at one moment. Each is given as a finding with no class, the
// largest first, and the result is in that order too.
func Parts(sites []*report.Finding) (parts []report.PeakSite) {
	Place(sites)
	numbers := frames.NewNumbers()
	var keys []Key
	members := map[Key][]*report.Finding{}
	for _, f := range sites {
		key := KeyOf(f, numbers)
		if members[key] == nil {
			keys = append(keys, key)
		}
		members[key] = append(members[key], f)
	}
	for _, key := range keys {
		first := members[key][0]
		part := report.PeakSite{Kind: first.Kind, Call: first.Call, Stack: first.Stack, Place: first.Blame.Place()}
		for _, f := range members[key] {
			part.Add(f.Count, f.Bytes)
		}
		for _, caller := range callersOf(members[key], numbers) {
			if caller.Line > 0 || part.Place.Line == 0 {
				part.Callers = append(part.Callers, caller.Frame)
			}
		}
		parts = append(parts, part)
	}
	slices.SortStableFunc(parts, func(a, b report.PeakSite) int {
		return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(b.Count, a.Count))
	})
	return parts
}
