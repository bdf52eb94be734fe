package analyze

import (
	"slices"

	"cltrace/internal/analyze/stacks"
	"cltrace/report"
)

// callPaths numbers each run of functions from the outermost inwards, so that two stacks share their first n callers
// exactly when their path[n-1] are equal.
type callPaths struct {
	numbers map[pathStep]int32
	ofStack map[*stacks.Stack][]int32
}

type pathStep struct {
	caller   int32
	function report.Frame
}

func (paths callPaths) of(s *stacks.Stack) []int32 {
	path, known := paths.ofStack[s]
	if known {
		return path
	}
	var step pathStep
	for _, f := range slices.Backward(s.Frames.WithoutInterpreter()) {
		step.function = report.Frame{Function: f.Function, File: f.File, Module: f.Module}
		if f.Function == "" {
			step.function.Offset = f.Offset
		}
		if paths.numbers[step] == 0 {
			paths.numbers[step] = int32(len(paths.numbers) + 1)
		}
		step.caller = paths.numbers[step]
		path = append(path, step.caller)
	}
	paths.ofStack[s] = path
	return path
}

// move is the references taken, or the releases made, from one call site.
type move struct {
	stacks.Call
	path      []int32 // see callPaths
	isRelease bool
	left      uint64 // not paired yet
	reach     int    // for a release, how many moves had begun when it last happened
	// rivals are the references that were paired in this one's stead, with no better claim.
	rivals []int
}

// pair gives each release to the outstanding reference that shares most callers with it,
// and on a tie to the oldest. The moves are in order of first occurrence, the creation
// first. What is left of the references afterwards is what leaked.
func pair(moves []move) {
	depth := 0
	for _, m := range moves {
		depth = max(depth, len(m.path))
	}
	for ; depth >= 0; depth-- {
		pairAtDepth(moves, depth)
	}
}

func pairAtDepth(moves []move, depth int) {
	branchOf := func(m *move) (int32, bool) {
		if depth == 0 || len(m.path) < depth {
			return 0, depth == 0 && m.left > 0
		}
		return m.path[depth-1], m.left > 0
	}
	references := map[int32][]int{}
	for i := range moves {
		if branch, ok := branchOf(&moves[i]); ok && !moves[i].isRelease {
			references[branch] = append(references[branch], i)
		}
	}
	for i := range moves {
		release := &moves[i]
		branch, ok := branchOf(release)
		if !ok || !release.isRelease {
			continue
		}
		near, last := references[branch], -1
		for release.left > 0 && len(near) > 0 && (near[0] < release.reach || depth == 0) {
			last = near[0]
			paired := min(release.left, moves[last].left)
			release.left -= paired
			moves[last].left -= paired
			if moves[last].left == 0 {
				near = near[1:]
			}
		}
		references[branch] = near
		noteRivals(moves, near, last, release.reach)
	}
}

// noteRivals marks a tie as a guess, unless the reference that won is fewer calls away.
func noteRivals(moves []move, losers []int, winner, reach int) {
	const considered = 16
	for _, i := range losers[:min(len(losers), considered)] {
		if winner >= 0 && i != winner && i < reach && len(moves[i].path) <= len(moves[winner].path) {
			moves[i].rivals = append(moves[i].rivals, winner)
		}
	}
}
