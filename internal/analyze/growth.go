package analyze

import (
	"cmp"
	"slices"

	"cltrace/internal/frames"
	"cltrace/internal/table/growth"
	"cltrace/internal/table/timeline"
	"cltrace/report"
)

type growthDraft struct {
	*report.Finding
	site   *site
	uses   useTally
	scopes *scopeTally
	frames int // of the site's stack, not counting the interpreter's
	shared int // how many of the innermost of those are common to all the sites with which it grows
	// wasCutShortAmidWork is Growth.AmidWork for the processes that were cut short.
	wasCutShortAmidWork bool
}

func (b *Analysis) addGrowth(p *traced) {
	if p.History == nil {
		return
	}
	b.judgeGroups(p, growth.Judge, func(g growth.Growth) {
		b.draftGrowth(p, g, func(s *site) *growthDraft {
			if s.growth == nil {
				s.growth = b.newGrowthDraft(s)
				b.growth = append(b.growth, s.growth)
			}
			return s.growth
		})
	})
}

func (b *Analysis) newGrowthDraft(s *site) *growthDraft {
	draft := &growthDraft{Finding: newFinding(report.ClassGrowth, s.kind, s.call, s.stack), site: s}
	draft.Growth, draft.frames = &report.Growth{}, len(b.withoutInterpreter(s.stack.ids))
	draft.shared = draft.frames
	return draft
}

// draftGrowth gives each site of a group that grows its part.
func (b *Analysis) draftGrowth(p *traced, g growth.Growth, draftOf func(*site) *growthDraft) {
	var total timeline.Level
	for _, number := range g.Sites {
		total.Add(growth.Amount(&p.Table, number))
	}
	shared, isNamed := len(b.sharedFrames(p, g.Sites)), p.holdersExplain(g.Sites, total.Count)
	parts := map[*growthDraft]float64{} // of the group's objects
	for _, number := range g.Sites {
		draft, amount := draftOf(b.site(p, number)), growth.Amount(&p.Table, number)
		addShare(draft.Finding, p, amount.Count, amount.Bytes)
		parts[draft] += float64(amount.Count) / float64(max(total.Count, 1))
		draft.shared = min(draft.shared, shared)
		draft.AmidWork = draft.AmidWork || g.AmidWork
		draft.wasCutShortAmidWork = draft.wasCutShortAmidWork || g.AmidWork && p.cutShort
		draft.KeptUntilShutdown = draft.KeptUntilShutdown || g.IsKept && p.Keeping.AtShutdown
		draft.EverLarger = g.Trend.InBytes && total.Count <= 2 // the old one, and the new one that replaces it
		for _, in := range p.Keepers {
			if in.Context == number {
				keeper := p.Sites[in.Object]
				draft.Keeper = &report.Keeper{Kind: keeper.Kind.String(), Use: b.use(p, keeper.CallSite)}
			}
		}
		b.addSiteUses(p, &draft.uses, number)
		if kept := p.Keeping.Sites[number]; kept != nil && p.Keeping.Tests > 0 {
			draft.scopes = draft.scopes.with(p, kept.ByTest, report.Amount(amount))
		}
		if isNamed {
			b.addHolders(p, draft.Finding, p.Holders.BySite[number])
		} else {
			draft.NoHolder = cmp.Or(draft.NoHolder, whyNoHolder(p, draft.Stack))
		}
	}
	for draft, part := range parts {
		draft.PerSecond = max(draft.PerSecond, part*g.Trend.PerSecond)
		draft.PerLaunch = max(draft.PerLaunch, part*g.Trend.PerLaunch)
	}
}

func (b *Analysis) finishGrowth() {
	b.Report.Growth = b.finishGrowthDrafts(b.growth)
	for _, draft := range b.growth {
		for _, leak := range []*leakDraft{draft.site.leak, draft.site.cutShort} {
			if leak != nil {
				leak.Rising = draft.isSpread()
			}
		}
	}
}

// isSpread says that the site grows together with others.
func (draft *growthDraft) isSpread() bool { return draft.shared < draft.frames }

func (b *Analysis) finishGrowthDrafts(drafts []*growthDraft) (findings []*report.Finding) {
	slices.SortStableFunc(drafts, func(a, b *growthDraft) int {
		return cmp.Or(report.LargerFirst(a.Amount, b.Amount), frames.CompareStacks(a.Stack, b.Stack))
	})
	b.fingerprints(len(drafts), func(i int) (string, *report.Finding, *stack) {
		return report.ClassGrowth, drafts[i].Finding, drafts[i].site.stack
	})
	for _, draft := range drafts {
		draft.TidyFrames, draft.LastUse = draft.site.tidyFrames, draft.uses.commonest()
		if draft.isSpread() { // their place is a line that they share, or each would be a cause of its own
			draft.TidyFrames = min(draft.TidyFrames, max(draft.shared-1, 0))
		}
		draft.Scopes, draft.Tests = draft.scopes.lists()
		findings = append(findings, draft.Finding)
	}
	return findings
}

// listDormant is Report.Dormant.
func (b *Analysis) listDormant() []*report.Finding {
	var drafts []*growthDraft
	known := map[*site]*growthDraft{}
	for _, p := range b.processes {
		if p.Keeping.Tests == 0 {
			continue
		}
		b.judgeGroups(p, growth.InASubset, func(g growth.Growth) {
			b.draftGrowth(p, g, func(s *site) *growthDraft {
				if known[s] == nil {
					known[s] = b.newGrowthDraft(s)
					if s.growth == nil {
						drafts = append(drafts, known[s])
					}
				}
				return known[s]
			})
		})
	}
	return b.finishGrowthDrafts(drafts)
}

func (s *site) growsIn(p *traced) bool {
	return s.growth != nil && slices.ContainsFunc(s.growth.Shares, func(share report.Share) bool {
		return share.Process == p.index
	})
}
