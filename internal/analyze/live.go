package analyze

import (
	"slices"

	"cltrace/internal/cause"
	"cltrace/report"
)

// MarkLive tells the leaks of processes that were cut short from what was only live there. A cause that kept growing
// while its process went on working is a leak all the same. The findings must have been placed.
func (a *Analysis) MarkLive() {
	isLeak := map[cause.Key]bool{}
	for _, l := range a.leaks {
		if l.site.grewUntilCutShort && l.process.standing == cutShort {
			isLeak[cause.KeyOf(l.Finding, a.stacks.Numbers)] = true
		}
	}
	survived := func(s report.Share) bool { return !a.Report.Processes[s.Process].Crashed }
	for _, l := range a.leaks {
		l.Live = l.process.standing == cutShort && !isLeak[cause.KeyOf(l.Finding, a.stacks.Numbers)]
		l.LiveAtCrash = l.Live && !slices.ContainsFunc(l.Shares, survived)
	}
}
