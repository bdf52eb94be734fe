package analyze

import (
	"slices"

	"cltrace/internal/cause"
	"cltrace/report"
)

// MarkLive tells the leaks of processes that were cut short from what was only live there. A cause that kept growing
// while its process went on working is a leak all the same. The findings must have been placed.
func (b *Analysis) MarkLive() {
	isLeak := map[cause.Key]bool{}
	for _, growth := range b.growth {
		// Where released contexts pile up, the one that is still owned is not among them.
		if leak := growth.site.cutShort; leak != nil && growth.wasCutShortAmidWork && growth.Keeper == nil {
			isLeak[cause.KeyOf(leak.Finding, b.stacks.numbers)] = true
		}
	}
	survived := func(s report.Share) bool { return !b.Report.Processes[s.Process].Crashed }
	for _, draft := range b.leaks {
		if draft == draft.site.cutShort {
			draft.Live = !isLeak[cause.KeyOf(draft.Finding, b.stacks.numbers)]
			draft.LiveAtCrash = draft.Live && !slices.ContainsFunc(draft.Shares, survived)
		}
	}
}
