package analyze

import (
	"cmp"
	"slices"

	"cltrace/internal/base/tally"
	"cltrace/internal/frames"
	"cltrace/internal/table/snapshot"
	"cltrace/report"
)

// addHeld takes each group's leak, or nil where the objects are intended.
func (b *Analysis) addHeld(p *traced, leakOf []*leakDraft) {
	for _, group := range p.Held {
		holders, hasIntended := map[*leakDraft]bool{}, false
		for _, i := range group.Holders {
			if leakOf[i] == nil {
				hasIntended = true
			} else {
				holders[leakOf[i]] = true
			}
		}
		if len(holders) == 0 {
			continue
		}
		s := b.site(p, group.Site)
		if s.held == nil {
			s.held = &report.Held{Kind: s.kind.String(), Call: s.call.String(), Stack: s.stack.shown()}
			b.Report.Held = append(b.Report.Held, s.held)
		}
		s.held.Add(group.Count, group.Bytes)
		for leak := range holders {
			leak.hold(s.held, group, hasIntended || len(holders) > 1)
		}
	}
}

func (draft *leakDraft) hold(held *report.Held, group snapshot.Held, shared bool) {
	at := draft.held.Position(held)
	if at < 0 {
		at, draft.Holds = len(draft.Holds), append(draft.Holds, report.Hold{Of: held, Kind: held.Kind})
		draft.held.Add(held, 1)
	}
	hold := &draft.Holds[at]
	hold.Add(group.Count, group.Bytes)
	hold.Shared = hold.Shared || shared
	if !shared && group.Storage == snapshot.Driver {
		draft.Frees += group.Bytes
	}
}

func (b *Analysis) finishHeld() {
	slices.SortStableFunc(b.Report.Held, func(a, b *report.Held) int {
		return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(b.Kind, a.Kind),
			frames.CompareStacks(a.Stack, b.Stack))
	})
	b.Report.NumberHeld()
	for _, draft := range b.leaks {
		draft.held = tally.Of[*report.Held]{}
		slices.SortFunc(draft.Holds, func(a, b report.Hold) int { return cmp.Compare(a.Held, b.Held) })
	}
}
