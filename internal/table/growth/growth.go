// Package growth decides whether the sites of one cause grow. It adds the rules for what is kept to the timeline's
// rule for a rise. docs/architecture.md explains the thresholds.
package growth

import (
	"slices"

	"cltrace/internal/table/snapshot"
	"cltrace/internal/table/timeline"
)

const (
	several     = 3
	manyObjects = 100
	manyBytes   = 64 << 20
	manyTests   = timeline.MinRise
)

// Growth is a verdict that some sites grow.
type Growth struct {
	// Sites are those of the judged ones that take part.
	Sites []uint32
	// Trend is zero unless they grow by a rise.
	Trend timeline.Trend
	// IsKept says that they still had their objects when the work was over.
	IsKept bool
	// AmidWork says that they grew while the program went on launching or releasing, or from test to test.
	AmidWork bool
}

// Judge says whether some sites of a process grow together.
func Judge(t *snapshot.Table, sites []uint32) (Growth, bool) {
	if t.Keeping.Tests > 0 {
		return judgeSuite(t, sites)
	}
	g, isRising := rise(t, sites)
	if t.Keeping.AtShutdown {
		if kept, sum := having(t, sites, gainOverFirstHalf); isMuch(sum) {
			g.Sites, g.IsKept = union(g.Sites, kept), true
		}
	}
	return g, isRising || g.IsKept
}

// judgeSuite goes by what the tests leave behind, which is the same in any order.
func judgeSuite(t *snapshot.Table, sites []uint32) (Growth, bool) {
	// How much garbage waits for the collector at the end depends on the order.
	sites = slices.DeleteFunc(slices.Clone(sites), t.Holders.IsMostlyGarbage)
	if kept, sum := having(t, sites, unused); t.Keeping.AtShutdown && isMuch(sum) {
		return Growth{Sites: kept, IsKept: true}, true
	}
	if left := leftByManyTests(t, sites); left != nil {
		return Growth{Sites: left, IsKept: true, AmidWork: true}, true
	}
	// A rise counts where there is no order to change it: within the only test or one that has not ended, and
	// for a buffer that each test makes larger.
	kept, sum := having(t, sites, inBodies)
	isAlone := t.Keeping.Tests == 1 || !t.Keeping.AtShutdown
	if isAlone && sum.Count >= timeline.MinRise || sum.Bytes >= timeline.MinBytesRise {
		if g, isRising := rise(t, sites); isRising && (isAlone || g.Trend.InBytes) {
			g.Sites, g.IsKept = kept, true
			return g, true
		}
	}
	return Growth{}, false
}

// InASubset says whether some of a suite's tests might show growth at sites where all of them together do not.
// What one test loads and another uses is unused when the other is left out.
func InASubset(t *snapshot.Table, sites []uint32) (Growth, bool) {
	if t.Keeping.Tests == 0 {
		return Growth{}, false
	}
	tests := map[snapshot.Scope]bool{}
	kept, _ := having(t, sites, func(_ *snapshot.Table, _ uint32, kept *snapshot.Kept) timeline.Level {
		for test := range kept.ByTest {
			tests[test] = true
		}
		return kept.All
	})
	_, sum := having(t, sites, inBodies)
	return Growth{Sites: kept, IsKept: true},
		len(tests) >= manyTests || sum.Count >= timeline.MinRise || sum.Bytes >= timeline.MinBytesRise
}

// IsPossible says whether a process keeps enough for any of its causes to grow, and so for its holders to be of use.
func IsPossible(keeping snapshot.Keeping) bool {
	var sum timeline.Level
	for _, kept := range keeping.Sites {
		sum.Add(kept.All)
	}
	// Half of a rise is in the second half.
	return sum.Count >= timeline.MinRise/2 || sum.Bytes >= timeline.MinBytesRise/2
}

// Amount is how far a site that grows has got.
func Amount(t *snapshot.Table, site uint32) timeline.Level {
	if kept := t.Keeping.Sites[site]; kept != nil && t.Keeping.Tests > 0 {
		return kept.All
	}
	return t.History.Highest(site)
}

func isMuch(kept timeline.Level) bool {
	return kept.Count >= manyObjects || kept.Count >= several && kept.Bytes >= manyBytes
}

func rise(t *snapshot.Table, sites []uint32) (Growth, bool) {
	trend, isRising := t.History.Growth(sites)
	if !isRising {
		return Growth{}, false
	}
	// The rise has no floor for the sites of its last moments.
	late, _ := having(t, sites, func(t *snapshot.Table, site uint32, kept *snapshot.Kept) timeline.Level {
		if t.Sites[site].Made != kept.All.Count {
			return timeline.Level{}
		}
		return kept.All
	})
	return Growth{Sites: withoutTidy(t, union(trend.Sites, late)), Trend: trend, AmidWork: trend.AmidWork}, true
}

// withoutTidy is for sites that rise by leaking. One that has released all has only held its objects for long, as the
// outer calls of a recursion do.
func withoutTidy(t *snapshot.Table, sites []uint32) []uint32 {
	leaking := slices.DeleteFunc(slices.Clone(sites), func(site uint32) bool {
		return t.Sites[site].Made == t.Sites[site].Released
	})
	if 2*len(leaking) > len(sites) {
		return leaking
	}
	return sites
}

func union(a, b []uint32) []uint32 {
	both := slices.Concat(a, b)
	slices.Sort(both)
	return slices.Compact(both)
}

// measure is a part of what a site has kept.
type measure func(t *snapshot.Table, site uint32, kept *snapshot.Kept) timeline.Level

// having returns the sites that have something by a measure, and the sum.
func having(t *snapshot.Table, sites []uint32, part measure) (those []uint32, sum timeline.Level) {
	for _, site := range sites {
		if kept := t.Keeping.Sites[site]; kept != nil {
			if level := part(t, site, kept); level.Count > 0 {
				those = append(those, site)
				sum.Add(level)
			}
		}
	}
	return those, sum
}

func unused(_ *snapshot.Table, _ uint32, kept *snapshot.Kept) timeline.Level   { return kept.Unused }
func inBodies(_ *snapshot.Table, _ uint32, kept *snapshot.Kept) timeline.Level { return kept.InBodies }

// gainOverFirstHalf is what a site kept unused, as far as that is more than it had before. A window of the latest
// frames, or the last of many batches, has only replaced earlier objects.
func gainOverFirstHalf(t *snapshot.Table, site uint32, kept *snapshot.Kept) timeline.Level {
	before, after := t.History.HighestUntil(site, t.Keeping.Halfway), t.History.Highest(site)
	gained := min(kept.Unused.Count, after.Count-before.Count)
	if gained == 0 {
		return timeline.Level{}
	}
	return timeline.Level{Count: gained, Bytes: min(kept.Unused.Bytes, after.Bytes-min(after.Bytes, before.Bytes))}
}

// leftByManyTests is the rule for a rise, in a form that no order changes. It returns the sites, or nil.
// A cache's entries are used by other tests, or evicted. If nearly every test adds one, it is no cache.
func leftByManyTests(t *snapshot.Table, sites []uint32) []uint32 {
	adding, wasting := map[snapshot.Scope]bool{}, map[snapshot.Scope]bool{}
	var addingSites, wastingSites []uint32
	var left, evicted uint64
	for _, site := range sites {
		kept := t.Keeping.Sites[site]
		if kept == nil {
			continue
		}
		left, evicted = left+kept.All.Count, evicted+kept.Evicted
		for test, made := range kept.ByTest {
			adding[test], addingSites = true, append(addingSites, site)
			if made.Reused < made.Count {
				wasting[test], wastingSites = true, append(wastingSites, site)
			}
		}
	}
	switch {
	case 4*evicted > left:
	case len(wasting) >= manyTests && 2*len(wasting) > len(adding):
		return slices.Compact(wastingSites)
	case len(adding) >= manyTests && 8*uint64(len(adding)) >= 7*t.Keeping.Tests:
		return slices.Compact(addingSites)
	}
	return nil
}
