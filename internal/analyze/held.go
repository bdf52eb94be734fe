package analyze

import (
	"cmp"
	"slices"

	"cltrace/internal/frames"
	"cltrace/internal/table/snapshot"
	"cltrace/report"
)

// addHeld gives the report the released objects that leaks keep alive, and each leak its claims on them.
func (a *Analysis) addHeld() {
	type claim struct {
		*report.Finding
		*report.Held
	}
	positions := map[claim]int{} // in the leak's Holds
	for _, p := range a.processes {
		for _, group := range p.Held {
			leaks, isShared := a.leaksHolding(p, group)
			if len(leaks) == 0 || p.standing == lostFromSight {
				continue
			}
			s := a.site(p, group.Site)
			if s.held == nil {
				s.held = &report.Held{Kind: s.kind.String(), Call: s.ID.String(), Stack: s.Frames}
				a.Report.Held = append(a.Report.Held, s.held)
			}
			s.held.Add(group.Count, group.Bytes)
			for l := range leaks {
				at, known := positions[claim{l, s.held}]
				if !known {
					at, positions[claim{l, s.held}] = len(l.Holds), len(l.Holds)
					l.Holds = append(l.Holds, report.Hold{Of: s.held, Kind: s.held.Kind})
				}
				l.Holds[at].Add(group.Count, group.Bytes)
				l.Holds[at].Shared = l.Holds[at].Shared || isShared
				if !isShared && group.Storage == snapshot.Driver {
					l.Frees += group.Bytes
				}
			}
		}
	}
	slices.SortStableFunc(a.Report.Held, func(a, b *report.Held) int {
		return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(b.Kind, a.Kind), frames.CompareStacks(a.Stack, b.Stack))
	})
}

// leaksHolding finds the leaks that keep some objects alive. IsShared says that no one fix would free those, as when an
// intended leak holds them too.
func (a *Analysis) leaksHolding(p *traced, group snapshot.Held) (leaks map[*report.Finding]bool, isShared bool) {
	leaks = map[*report.Finding]bool{}
	for _, i := range group.Holders {
		if holder := &p.Leaks[i]; holder.Intended {
			isShared = true
		} else {
			leaks[a.sites[p.SiteIDs[holder.Site]].leaks[p.standing]] = true
		}
	}
	return leaks, isShared || len(leaks) > 1
}
