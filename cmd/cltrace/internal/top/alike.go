package top

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"
)

// foldAlike lists the processes, the worst first, and keeps the rows of those that it lists. One stands for the
// processes of its program that are in the same state, and have about as many objects from the same lines.
func (s *snapshot) foldAlike() {
	type weight struct{ waits, growth, cost float64 }
	weights, looks := make([]weight, len(s.processes)), make([][]string, len(s.processes))
	for _, row := range s.sites {
		w := &weights[row.Process]
		w.growth, w.cost = max(w.growth, row.measure(worstFirst)), w.cost+row.cost()
		looks[row.Process] = append(looks[row.Process],
			fmt.Sprint(row.Kind, row.lead.Path(), row.Growing, bits.Len64(row.Live.Count), bits.Len64(row.Live.Bytes)))
	}
	order := make([]int, len(s.processes))
	for i, p := range s.processes {
		order[i], weights[i].waits = i, float64(min(len(p.waits), 1))
	}
	slices.SortStableFunc(order, func(i, j int) int {
		a, b := weights[i], weights[j]
		return cmp.Or(cmp.Compare(b.growth, a.growth), cmp.Compare(b.waits, a.waits), cmp.Compare(b.cost, a.cost))
	})

	firstWith, isListed := map[string]int{}, map[int]bool{}
	for _, i := range order {
		p := &s.processes[i]
		slices.Sort(looks[i])
		look := fmt.Sprint(p.Program(), p.End, p.Signal, p.Complete, len(p.waits), looks[i])
		if first, known := firstWith[look]; known {
			s.processes[first].alike++
		} else {
			firstWith[look], isListed[i], s.listed = i, true, append(s.listed, i)
		}
	}
	s.sites = slices.DeleteFunc(slices.Clone(s.sites), func(row *site) bool { return !isListed[row.Process] })
}
