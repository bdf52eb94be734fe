package cause

import (
	"cmp"
	"slices"

	"cltrace/report"
)

// spread finds report.Cause.Spread. A process is like a worse one if it has more than half as much: of 300, 6, 5 and 4
// objects, the first stands alone and the rest are alike.
func spread(r *report.Report, c *report.Cause) (groups []report.Alike) {
	if len(r.Processes) < 2 {
		return nil
	}
	cost := func(s report.Share) float64 { return Cost(c.Kind, s.Amount) }
	shares := slices.Clone(c.Shares)
	slices.SortStableFunc(shares, func(a, b report.Share) int { return cmp.Compare(cost(b), cost(a)) })
	latest := map[string]int{} // the group of each program
	for _, share := range shares {
		program := r.Processes[share.Process].Program()
		at, known := latest[program]
		if !known || 2*cost(share) <= cost(groups[at][0]) {
			at, groups = len(groups), append(groups, nil)
			latest[program] = at
		}
		groups[at] = append(groups[at], share)
	}
	return groups
}
