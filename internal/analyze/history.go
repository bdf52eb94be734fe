package analyze

import (
	"slices"

	"cltrace/internal/analyze/stacks"
	"cltrace/internal/base/tally"
	"cltrace/internal/trace/calls"
	"cltrace/report"
)

// addHistory lists a leak's retains and releases, and finds the retains that have no release.
func (a *Analysis) addHistory(l *leak, groups []leakGroup) {
	var history, unbalanced, candidates tally.Of[stacks.Call]
	for _, g := range groups {
		if len(g.History) == 0 {
			continue
		}
		moves := []move{{Call: l.site.Call, path: a.paths.of(l.site.Stack), left: 1}}
		for _, step := range g.History {
			call := g.process.Call(step.CallSite)
			moves = append(moves, move{
				Call: call, path: a.paths.of(call.Stack), isRelease: step.IsRelease(),
				left: step.Count, reach: int(step.Reach) + 1,
			})
			history.Add(call, step.Count*g.Count)
		}
		pair(moves)
		for i, m := range moves {
			if m.isRelease || m.left == 0 {
				continue
			}
			if i > 0 {
				unbalanced.Add(m.Call, m.left*g.Count)
			}
			slices.Sort(m.rivals)
			for _, rival := range slices.Compact(m.rivals) {
				if moves[rival].Call != m.Call {
					candidates.Add(moves[rival].Call, g.Count)
				}
			}
		}
	}
	l.History = references(history, history.Keys())
	l.Unbalanced = references(unbalanced, unbalanced.LargestFirst())
	l.Candidates = references(candidates, candidates.LargestFirst())
	if len(l.Unbalanced) == 0 {
		return
	}
	// The retain is to blame, so the tidy stacks are those of the retains that did get their release.
	l.TidyFrames, l.RecursionAt = 0, nil
	for _, call := range history.Keys() {
		if calls.Table[call.ID].Operation == calls.OpRetain && unbalanced.Count(call) == 0 {
			shared := sharedStart(l.Unbalanced[0].Stack.WithoutInterpreter(), call.Frames.WithoutInterpreter())
			l.TidyFrames = max(l.TidyFrames, shared)
		}
	}
}

func references(counts tally.Of[stacks.Call], listed []stacks.Call) (list []report.Reference) {
	for _, call := range listed {
		list = append(list, call.Reference(counts.Count(call)))
	}
	return list
}
