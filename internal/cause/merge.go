package cause

import (
	"cmp"
	"slices"

	"cltrace/internal/frames"
	"cltrace/report"
)

// merge adds up a cause's findings. It moves the one that is most worth showing to the front, and the sum has
// that one's stacks.
func merge(members []*report.Finding) *report.Finding {
	best := slices.Index(members, slices.MaxFunc(members, compareMembers))
	members[0], members[best] = members[best], members[0]

	sum := new(*members[0])
	sum.Baseline, sum.Was = mergeBaselines(members)
	if len(members) == 1 {
		return sum
	}
	for _, other := range members[1:] {
		sum.Add(other.Count, other.Bytes)
		sum.Fails = sum.Fails || other.Fails
	}
	sum.Shares = sumBy(members, func(f *report.Finding) []report.Share { return f.Shares },
		func(s report.Share) int { return s.Process },
		func(sum *report.Share, s report.Share) { sum.Add(s.Count, s.Bytes) })
	slices.SortFunc(sum.Shares, func(a, b report.Share) int { return cmp.Compare(a.Process, b.Process) })
	sum.NewIn = mergeNames(members, func(f *report.Finding) []report.NameCount { return f.NewIn })
	sum.Scopes = mergeNames(members, func(f *report.Finding) []report.NameCount { return f.Scopes })
	sum.Holders = nil
	for _, member := range members {
		sum.Holders = append(sum.Holders, member.Holders...)
	}
	sum.Holders = report.MergeHolders(sum.Holders)
	switch sum.Class {
	case report.ClassLeak:
		sum.Leak = mergeLeaks(members)
	case report.ClassGrowth:
		sum.Growth = mergeGrowth(members)
	}
	return sum
}

// compareMembers prefers the finding that fails the gate, then a new one, then one with lost objects, then the larger.
func compareMembers(a, b *report.Finding) int {
	prefer := func(is func(*report.Finding) bool) int {
		switch {
		case is(a) == is(b):
			return 0
		case is(a):
			return 1
		}
		return -1
	}
	return cmp.Or(
		prefer(func(f *report.Finding) bool { return f.Fails }),
		prefer(func(f *report.Finding) bool { return f.Baseline == report.New }),
		prefer((*report.Finding).IsLost),
		cmp.Compare(a.Bytes, b.Bytes), cmp.Compare(a.Count, b.Count))
}

// mergeBaselines says how some findings have changed together. It says nothing if any of them was not compared.
func mergeBaselines(members []*report.Finding) (change string, was *report.Amount) {
	seen, sum := map[string]bool{}, report.Amount{}
	for _, f := range members {
		seen[f.Baseline] = true
		before := f.Allowed.Amount
		if f.IsTolerated() && f.Was != nil {
			before = *f.Was
		}
		sum.Add(before.Count, before.Bytes)
	}
	switch {
	case seen[""]:
		return "", nil
	case seen[report.New] && sum.Count == 0:
		return report.New, nil
	case seen[report.New] || seen[report.Grown]:
		return report.Grown, &sum
	case seen[report.Shrunk]:
		return report.Shrunk, &sum
	}
	return report.Same, &sum
}

func mergeGrowth(members []*report.Finding) *report.Growth {
	sum := *members[0].Growth
	for _, g := range members[1:] {
		sum.PerSecond += g.PerSecond
		sum.PerLaunch += g.PerLaunch
		sum.AmidWork = sum.AmidWork || g.AmidWork
		sum.KeptUntilShutdown = sum.KeptUntilShutdown || g.KeptUntilShutdown
	}
	return &sum
}

func mergeLeaks(members []*report.Finding) *report.Leak {
	sum := *members[0].Leak
	for _, l := range members[1:] {
		sum.HostBytes += l.HostBytes
		sum.ImportedBytes += l.ImportedBytes
		sum.Frees += l.Frees
		sum.References += l.References
		sum.Made += l.Made
		sum.Released += l.Released
		sum.Live = sum.Live && l.Live
		sum.LiveAtCrash = sum.LiveAtCrash && l.LiveAtCrash
		sum.Early = sum.Early && l.Early
		sum.Rising = sum.Rising || l.Rising
		sum.Unscanned = cmp.Or(sum.Unscanned, l.Unscanned)
		sum.Holder = cmp.Or(sum.Holder, l.Holder)
	}
	sum.Lost, sum.Holds = mergeLost(members), mergeHolds(members)
	sum.Kernels = mergeNames(members, func(f *report.Finding) []report.NameCount { return f.Kernels })
	sum.Names = mergeNames(members, func(f *report.Finding) []report.NameCount { return f.Names })
	sum.Unbalanced = mergeRetains(members)
	return &sum
}

// mergeLost is nil if nothing is known to be lost and some leak was not judged.
func mergeLost(members []*report.Finding) *uint64 {
	var lost uint64
	allJudged := true
	for _, member := range members {
		if member.Lost == nil {
			allJudged = false
		} else {
			lost += *member.Lost
		}
	}
	if lost == 0 && !allJudged {
		return nil
	}
	return &lost
}

// mergeHolds counts a released object once, however many members hold it: 30 leaked events keep one queue alive.
func mergeHolds(members []*report.Finding) []report.Hold {
	return sumBy(members, func(f *report.Finding) []report.Hold { return f.Holds },
		func(h report.Hold) *report.Held { return h.Of },
		func(sum *report.Hold, h report.Hold) {
			sum.Count, sum.Bytes = min(sum.Count+h.Count, h.Of.Count), min(sum.Bytes+h.Bytes, h.Of.Bytes)
			sum.Shared = sum.Shared || h.Shared
		})
}

func mergeNames(members []*report.Finding, names func(*report.Finding) []report.NameCount) []report.NameCount {
	all := sumBy(members, names, func(n report.NameCount) string { return n.Name },
		func(sum *report.NameCount, n report.NameCount) { sum.Count += n.Count })
	slices.SortStableFunc(all, func(a, b report.NameCount) int { return cmp.Compare(b.Count, a.Count) })
	return all
}

// mergeRetains adds up the unbalanced retains of each retainer, and keeps one stack of each.
func mergeRetains(members []*report.Finding) []report.Reference {
	if len(members[0].Unbalanced) == 0 {
		return nil
	}
	retainer := func(r report.Reference) report.Frame {
		lead, _ := frames.Retainer(r.Stack)
		return frames.Identity(lead)
	}
	return sumBy(members, (*report.Finding).Retains, retainer,
		func(sum *report.Reference, r report.Reference) { sum.Count += r.Count })
}

// sumBy joins a list of each member into one, in which the items with the same key are added up.
func sumBy[T any, K comparable](
	members []*report.Finding, list func(*report.Finding) []T, key func(T) K, add func(sum *T, item T),
) []T {
	var sums []T
	positions := map[K]int{}
	for _, member := range members {
		for _, item := range list(member) {
			if at, known := positions[key(item)]; known {
				add(&sums[at], item)
			} else {
				positions[key(item)], sums = len(sums), append(sums, item)
			}
		}
	}
	return sums
}
