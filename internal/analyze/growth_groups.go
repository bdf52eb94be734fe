package analyze

import (
	"slices"

	"cltrace/internal/frames"
	"cltrace/internal/table/growth"
	"cltrace/internal/table/snapshot"
	"cltrace/internal/table/timeline"
	"cltrace/internal/trace/calls"
	"cltrace/report"
)

// growthRule is growth.Judge or growth.InASubset.
type growthRule func(*snapshot.Table, []uint32) (growth.Growth, bool)

// judgeGroups judges a process's sites as the causes that they may be, and lists the groups that grow. First come
// the sites that one variable holds, however many lines they have. Of the rest, each is judged alone, and then with the
// others that are alike up to the innermost line of the user's. In this order a hoard does not take in an innocent
// site that only shares a helper with it.
func (a *Analysis) judgeGroups(p *traced, rule growthRule) (growing []growth.Growth) {
	isTaken := make([]bool, len(p.Sites))
	try := func(numbers []uint32) {
		numbers = slices.DeleteFunc(slices.Clone(numbers), func(number uint32) bool { return isTaken[number] })
		if g, isGrowing := rule(&p.Table, numbers); isGrowing && len(g.Sites) > 0 {
			for _, number := range g.Sites {
				isTaken[number] = true
			}
			growing = append(growing, g)
		}
	}
	evicting := p.evictingSites()
	for _, numbers := range groupSites(p, func(number uint32) (string, bool) { return a.mainVariable(p, number) }) {
		try(slices.Concat(numbers, p.evictedLike(numbers, evicting)))
	}
	for numbers := range p.EachSite() {
		try(numbers)
	}
	isOwnLine := map[*report.Frame]bool{}
	for _, f := range a.stacks.Frames {
		isOwnLine[f] = f.Line > 0 && frames.OwnerOf(f) == report.Own
	}
	startOf := func(number uint32) (uint64, bool) {
		stack := p.Peek(p.Sites[number].Stack())
		lead := slices.IndexFunc(stack, func(f *report.Frame) bool { return isOwnLine[f] })
		return a.stacks.Hash(stack[:lead+1]), lead >= 0
	}
	for _, numbers := range groupSites(p, startOf) {
		if len(numbers) > 1 {
			try(numbers)
		}
	}
	return growing
}

// groupSites groups the sites of each kind by a key, and leaves out those that have none.
func groupSites[K comparable](p *traced, keyOf func(number uint32) (K, bool)) (groups [][]uint32) {
	type ofKind struct {
		kind calls.Kind
		key  K
	}
	positions := map[ofKind]int{}
	for number := range uint32(len(p.Sites)) {
		key, hasKey := keyOf(number)
		if !hasKey {
			continue
		}
		at, isKnown := positions[ofKind{p.Sites[number].Kind, key}]
		if !isKnown {
			at, positions[ofKind{p.Sites[number].Kind, key}], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[at] = append(groups[at], number)
	}
	return groups
}

// sharedFrames returns the innermost frames that some sites have in common, without the interpreter's.
func (p *traced) sharedFrames(numbers []uint32) report.Stack {
	shared := p.Creation(numbers[0]).Frames.WithoutInterpreter()
	for _, number := range numbers[1:] {
		shared = shared[:sharedStart(shared, p.Creation(number).Frames.WithoutInterpreter())]
	}
	return shared
}

// evictingSites finds those whose tests left objects behind, all of which have been released since, as by a cache that
// evicts. They have no holder to be grouped by.
func (p *traced) evictingSites() map[uint32]report.Stack {
	sites := map[uint32]report.Stack{}
	for number, kept := range p.Keeping.Sites {
		if kept.All == (timeline.Level{}) && p.Holders != nil {
			sites[number] = p.Creation(number).Frames.WithoutInterpreter()
		}
	}
	return sites
}

// evictedLike finds the evicting sites whose objects came the same way as a holder's. They show that it is bounded.
func (p *traced) evictedLike(held []uint32, evicting map[uint32]report.Stack) (like []uint32) {
	shared := p.sharedFrames(held)
	for number, stack := range evicting {
		isAlike := p.Sites[number].Kind == p.Sites[held[0]].Kind && sharedStart(shared, stack) == len(shared)
		if isAlike && !slices.Contains(held, number) {
			like = append(like, number)
		}
	}
	return like
}
