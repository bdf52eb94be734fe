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
	for _, p := range b.processes {
		if !p.cutShort || p.History == nil {
			continue
		}
		growsAmidWork := func(numbers []uint32) bool {
			trend, grows := p.History.Growth(spreadSample(numbers))
			return grows && trend.AmidWork
		}
		sites := map[cause.Key][]uint32{}
		for numbers := range p.eachSite() {
			if s := b.sites[p.siteIDs[numbers[0]]]; s != nil && s.cutShort != nil {
				key := cause.KeyOf(s.cutShort.Finding, b.stacks.numbers)
				sites[key] = append(sites[key], numbers...)
				isLeak[key] = isLeak[key] || s.growsIn(p) && growsAmidWork(numbers)
			}
		}
		for key, numbers := range sites {
			isLeak[key] = isLeak[key] || growsAmidWork(numbers)
		}
	}
	survived := func(s report.Share) bool { return !b.Report.Processes[s.Process].Crashed }
	for _, draft := range b.leaks {
		if draft == draft.site.cutShort {
			draft.Live = !isLeak[cause.KeyOf(draft.Finding, b.stacks.numbers)]
			draft.Rising = draft.Rising || !draft.Live && draft.site.growth == nil
			draft.LiveAtCrash = draft.Live && !slices.ContainsFunc(draft.Shares, survived)
		}
	}
}
