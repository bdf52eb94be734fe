package analyze

import (
	"cmp"
	"slices"

	"cltrace/internal/frames"
	"cltrace/report"
)

type growthDraft struct {
	*report.Finding
	site *site
	uses useTally
}

func (b *Analysis) addGrowth(p *traced) {
	if p.History == nil {
		return
	}
	for numbers := range p.eachSite() {
		trend, growing := p.History.Growth(numbers)
		if !growing {
			continue
		}
		s := b.site(p, numbers[0])
		if s.growth == nil {
			s.growth = &growthDraft{Finding: newFinding(report.ClassGrowth, s.kind, s.call, s.stack), site: s}
			s.growth.Growth = &report.Growth{}
			b.growth = append(b.growth, s.growth)
		}
		g := s.growth
		addShare(g.Finding, p, trend.Highest.Count, trend.Highest.Bytes)
		g.PerSecond, g.PerLaunch = max(g.PerSecond, trend.PerSecond), max(g.PerLaunch, trend.PerLaunch)
		g.AmidWork = g.AmidWork || trend.AmidWork
		b.addSiteUses(p, &g.uses, numbers)
	}
}

func (b *Analysis) finishGrowth() {
	slices.SortStableFunc(b.growth, func(a, b *growthDraft) int {
		return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(b.Count, a.Count),
			frames.CompareStacks(a.Stack, b.Stack))
	})
	b.fingerprints(len(b.growth), func(i int) (string, *report.Finding, *stack) {
		return report.ClassGrowth, b.growth[i].Finding, b.growth[i].site.stack
	})
	for _, draft := range b.growth {
		draft.TidyFrames, draft.LastUse = draft.site.tidyFrames, draft.uses.commonest()
		b.Report.Growth = append(b.Report.Growth, draft.Finding)
	}
}

func (s *site) growsIn(p *traced) bool {
	return s.growth != nil && slices.ContainsFunc(s.growth.Shares, func(share report.Share) bool {
		return share.Process == p.index
	})
}
