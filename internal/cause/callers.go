package cause

import (
	"cmp"
	"slices"

	"cltrace/internal/frames"
	"cltrace/report"
)

// callersOf finds report.Cause.Callers. It steps outwards from the place until the members' stacks differ.
func callersOf(members []*report.Finding, numbers *frames.Numbers) []report.Caller {
	positions := make([]int, len(members))
	for i, member := range members {
		positions[i] = member.Blame.At
	}
	var nearest []report.Caller
	for {
		callers, allHaveOne := stepOutwards(members, positions, numbers)
		if len(callers) > 1 {
			slices.SortStableFunc(callers, func(a, b report.Caller) int { return cmp.Compare(b.Count, a.Count) })
			return callers
		}
		if nearest == nil {
			nearest = callers
		}
		if !allHaveOne || len(members) == 1 {
			return nearest
		}
	}
}

// stepOutwards moves each member's position to its caller, and adds up the members by those.
func stepOutwards(
	members []*report.Finding, positions []int, numbers *frames.Numbers,
) (callers []report.Caller, allHaveOne bool) {
	allHaveOne = true
	found := map[uint32]int{}
	for i, member := range members {
		positions[i] = frames.CallerIndex(member.Blame.Stack, positions[i])
		if positions[i] < 0 {
			allHaveOne = false
			continue
		}
		caller := member.Blame.Stack[positions[i]]
		at, known := found[numbers.Of(caller)]
		if !known {
			at, callers = len(callers), append(callers, report.Caller{Frame: caller})
			found[numbers.Of(caller)] = at
		}
		callers[at].Count += member.Count
	}
	return callers, allHaveOne
}
