package cause

import (
	"slices"

	"cltrace/internal/base/tally"
	"cltrace/internal/frames"
	"cltrace/report"
)

// Parts adds up, by cause, what some sites had live at one moment. Each is given as a finding with no class, the
// largest first, and the result is in that order too.
func Parts(sites []*report.Finding) (parts []report.PeakSite) {
	Place(sites)
	numbers := frames.NewNumbers()
	for _, members := range tally.Groups(sites, func(f *report.Finding) Key { return KeyOf(f, numbers) }) {
		first := members[0]
		part := report.PeakSite{Kind: first.Kind, Call: first.Call, Stack: first.Stack, Place: first.Blame.Place()}
		for _, f := range members {
			part.Add(f.Count, f.Bytes)
		}
		for _, caller := range callersOf(members, numbers) {
			if caller.Line > 0 || part.Place.Line == 0 {
				part.Callers = append(part.Callers, caller.Frame)
			}
		}
		parts = append(parts, part)
	}
	slices.SortStableFunc(parts, func(a, b report.PeakSite) int { return report.LargerFirst(a.Amount, b.Amount) })
	return parts
}
