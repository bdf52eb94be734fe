package analyze

import (
	"cmp"
	"slices"
	"sync"

	"cltrace/internal/base/tally"
	"cltrace/internal/frames"
	"cltrace/internal/table/growth"
	"cltrace/internal/table/snapshot"
	"cltrace/report"
)

// growingGroup is some sites of one process that grow together.
type growingGroup struct {
	growth.Growth
	process *traced
	uses    []snapshot.LastUse // of all the process's sites
	objects uint64
	shared  int  // how many of their innermost frames they have in common, not counting the interpreter's
	isHeld  bool // by variables that are known
}

// growingSite is one of the tracker's sites in such a group.
type growingSite struct {
	*growingGroup
	site   *site
	number uint32
}

// findGrowth gathers the parts that make up each site's growth.
func (a *Analysis) findGrowth() [][]growingSite {
	found := a.judge(growth.Judge, func(p *traced) bool { return p.History != nil })
	for _, parts := range found {
		parts[0].site.hasFinding = true
	}
	return found
}

// listDormant is Report.Dormant.
func (a *Analysis) listDormant() (dormant []*report.Finding) {
	for _, parts := range a.judge(growth.InASubset, func(p *traced) bool { return p.Keeping.Tests > 0 }) {
		if parts[0].site.growth == nil {
			f, _ := a.newGrowth(parts)
			dormant = append(dormant, f)
		}
	}
	finishGrowth(dormant)
	return dormant
}

func (a *Analysis) judge(rule growthRule, appliesTo func(*traced) bool) [][]growingSite {
	var all []growingSite
	for _, p := range a.processes {
		if !appliesTo(p) {
			continue
		}
		uses := sync.OnceValue(p.usesBySite)
		for _, g := range a.judgeGroups(p, rule) {
			group := &growingGroup{Growth: g, process: p, uses: uses(), shared: len(p.sharedFrames(g.Sites))}
			for _, number := range g.Sites {
				group.objects += growth.Amount(&p.Table, number).Count
				all = append(all, growingSite{group, a.site(p, number), number})
			}
			group.isHeld = p.holdersExplain(g.Sites, group.objects)
		}
	}
	return tally.Groups(all, func(part growingSite) *site { return part.site })
}

func (a *Analysis) addGrowth(found [][]growingSite) {
	for _, parts := range found {
		s := parts[0].site
		f, isSpread := a.newGrowth(parts)
		s.growth, a.Report.Growth = f, append(a.Report.Growth, f)
		for _, l := range s.leaks[:lostFromSight] {
			if l != nil {
				l.Rising = isSpread
			}
		}
		// Where released contexts pile up, the one that is still owned is not among them.
		s.grewUntilCutShort = f.Keeper == nil &&
			slices.ContainsFunc(parts, func(g growingSite) bool { return g.AmidWork && g.process.out.CutShort })
	}
	finishGrowth(a.Report.Growth)
}

// newGrowth makes a site's finding. IsSpread says that it grows together with other sites.
func (a *Analysis) newGrowth(parts []growingSite) (f *report.Finding, isSpread bool) {
	s := parts[0].site
	f = newFinding(report.ClassGrowth, s.kind, s.Call)
	f.Growth, f.TidyFrames = &report.Growth{}, s.tidyFrames
	var uses useTally
	var scopes scopeTally
	fractions := map[*growingGroup]float64{} // of each group's objects
	for _, g := range parts {
		p := g.process
		amount := growth.Amount(&p.Table, g.number)
		addShare(f, p, amount.Count, amount.Bytes)
		fractions[g.growingGroup] += float64(amount.Count) / float64(max(g.objects, 1))
		f.PerSecond = max(f.PerSecond, fractions[g.growingGroup]*g.Trend.PerSecond)
		f.PerLaunch = max(f.PerLaunch, fractions[g.growingGroup]*g.Trend.PerLaunch)
		f.AmidWork = f.AmidWork || g.AmidWork
		f.KeptUntilShutdown = f.KeptUntilShutdown || g.IsKept && p.Keeping.AtShutdown
		f.EverLarger = g.Trend.InBytes && g.objects <= 2 // the old one, and the new one that replaces it

		// The place of sites that grow together is a line that they share, or each would be a cause of its own.
		if g.shared < len(s.Frames.WithoutInterpreter()) {
			isSpread, f.TidyFrames = true, min(f.TidyFrames, max(g.shared-1, 0))
		}
		for _, in := range p.Keepers {
			if in.Context == g.number {
				f.Keeper = &report.Keeper{Kind: p.Sites[in.Object].Kind.String(), Use: p.Creation(in.Object).Use()}
			}
		}
		uses.add(p, usesOf(g.uses, g.number))
		if kept := p.Keeping.Sites[g.number]; kept != nil && p.Keeping.Tests > 0 {
			scopes.add(p, kept.ByTest, report.Amount(amount))
		}
		if g.isHeld {
			a.addHolders(p, f, p.Holders.BySite[g.number])
		} else {
			f.NoHolder = cmp.Or(f.NoHolder, whyNoHolder(p, f.Stack))
		}
	}
	f.LastUse = uses.commonest()
	f.Scopes, f.Tests = scopes.lists()
	return f, isSpread
}

func finishGrowth(findings []*report.Finding) {
	slices.SortStableFunc(findings, func(a, b *report.Finding) int {
		return cmp.Or(report.LargerFirst(a.Amount, b.Amount), frames.CompareStacks(a.Stack, b.Stack))
	})
	fingerprint(findings, nil)
}

func (s *site) growsIn(p *traced) bool {
	return s.growth != nil && slices.ContainsFunc(s.growth.Shares, func(share report.Share) bool {
		return share.Process == p.index
	})
}
