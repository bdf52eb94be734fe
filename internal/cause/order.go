package cause

import (
	"cmp"
	"slices"
	"strings"

	"cltrace/report"
)

// overheads is the memory that the driver takes for an object of a kind, besides the bytes requested.
// It is device plus host memory, as measured on an NVIDIA H100, and serves only to rank.
var overheads = map[string]float64{"context": 641e6, "queue": 579e3, "program": 79e3, "event": 721, "kernel": 383}

// otherOverhead is that of a buffer, and stands for the kinds that were not measured.
const otherOverhead = 2e3

// Cost estimates the memory that some objects really take.
func Cost(kind string, amount report.Amount) float64 {
	return float64(amount.Count)*cmp.Or(overheads[kind], otherOverhead) + float64(amount.Bytes)
}

func sortWorstFirst(causes []*report.Cause) {
	holders := countHolders(causes)
	costs := map[*report.Cause]float64{}
	for _, c := range causes {
		c.Group = groupOf(c)
		switch c.Class {
		case report.ClassLeak:
			costs[c] = leakCost(c, holders)
		case report.ClassGrowth:
			costs[c] = Cost(c.Kind, c.Amount)
		}
	}
	// Beside something worse, a pool or a cache that was filled at start-up is as one-off as a singleton.
	if slices.ContainsFunc(causes, func(c *report.Cause) bool { return c.Group < report.Repeated }) {
		for _, c := range causes {
			if c.Group == report.Repeated && c.Early && c.Made <= c.Count {
				c.Group = report.OneOff
			}
		}
	}
	slices.SortStableFunc(causes, func(a, b *report.Cause) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(costs[b], costs[a]))
	})
}

// countHolders says how many causes hold each site's released objects. What only the members of one cause share
// with each other is that cause's alone.
func countHolders(causes []*report.Cause) map[*report.Held]float64 {
	leaks := slices.DeleteFunc(slices.Clone(causes), func(c *report.Cause) bool { return c.Leak == nil })
	holders := map[*report.Held]float64{}
	for _, c := range leaks {
		for _, hold := range c.Holds {
			holders[hold.Of]++
		}
	}
	for _, c := range leaks {
		for i, hold := range c.Holds {
			if len(c.Members) > 1 && holders[hold.Of] == 1 {
				c.Holds[i].Shared = false
			}
		}
	}
	return holders
}

// leakCost leaves out host-backed and imported bytes, which a release would not free.
// What several causes hold is divided among them.
func leakCost(c *report.Cause, holders map[*report.Held]float64) float64 {
	cost := Cost(c.Kind, report.Amount{Count: c.Count, Bytes: c.Bytes - min(c.Bytes, c.HostBytes+c.ImportedBytes)})
	for _, hold := range c.Holds {
		if hold.Shared {
			cost += Cost(hold.Kind, hold.Amount) / holders[hold.Of]
		} else {
			cost += Cost(hold.Kind, hold.Amount)
		}
	}
	return cost
}

func groupOf(c *report.Cause) report.Group {
	switch {
	case c.Class == report.ClassError:
		return report.Misuse
	case c.Class == report.ClassGrowth || c.Grows != nil || c.Rising:
		return report.Worsening
	case c.IsKept():
		return report.Kept
	case isPerUnitOfWork(c):
		return report.Worsening
	case c.IsLost():
		return report.Lost
	case c.Made <= c.Count && !c.IsSeveralPerProcess():
		return report.OneOff
	}
	return report.Repeated
}

// isPerUnitOfWork tells a leak that comes with each command or each thread, even in a run too short
// for it to count as growth.
func isPerUnitOfWork(c *report.Cause) bool {
	return c.OnePerThread || strings.HasPrefix(c.Call, "clEnqueue") && c.IsSeveralPerProcess()
}
