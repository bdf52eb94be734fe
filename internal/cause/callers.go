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
	var all []report.Caller
	for i, member := range members {
		if positions[i] = frames.CallerIndex(member.Blame.Stack, positions[i]); positions[i] >= 0 {
			all = append(all, report.Caller{Frame: member.Blame.Stack[positions[i]], Count: member.Count})
		}
	}
	callers = sumBy(all, func(c report.Caller) uint32 { return numbers.Of(c.Frame) },
		func(sum *report.Caller, c report.Caller) { sum.Count += c.Count })
	return callers, len(all) == len(members)
}
