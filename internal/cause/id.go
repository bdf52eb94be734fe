package cause

import (
	"cltrace/internal/frames"
	"cltrace/report"
)

// name gives each cause its path and its id. Code scanning follows an alert by the id, so the way in which it is
// made must not change: each distinct path is hashed by its functions, paths with the same hash are numbered by their
// lines, and a cause takes the id of its shortest path, which a deeper run of the program has too.
func (g *grouping) name(causes []*report.Cause) {
	type pathKey struct{ rule, kind, frames string }
	var ids []string
	var paths []report.Stack
	names := frames.StableNames{}
	positions, shortest := map[pathKey]int{}, make([]int, len(causes))
	for i, c := range causes {
		for m, f := range c.Members {
			key := pathKey{f.ClassOrType(), f.Kind, g.numbers.Key(f.Blame.Stack[:f.Blame.End])}
			at, known := positions[key]
			if !known {
				at, positions[key] = len(ids), len(ids)
				paths = append(paths, f.Blame.Path())
				ids = append(ids, names.Hash([]string{"cause", key.rule, key.kind}, paths[at]))
			}
			if m == 0 || len(paths[at]) < len(paths[shortest[i]]) {
				shortest[i] = at
			}
		}
	}
	frames.NumberAlike(ids, func(a, b int) int { return frames.CompareStacks(paths[a], paths[b]) })
	for i, c := range causes {
		c.ID, c.Path = ids[shortest[i]], paths[shortest[i]]
	}
}
