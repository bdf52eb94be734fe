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

// judge is growth.Judge or growth.InASubset.
type judge func(*snapshot.Table, []uint32) (growth.Growth, bool)

// judgeGroups judges a process's sites as the causes that they may be, and tells of each group that grows. First come
// the sites that one variable holds, however many lines they have. Of the rest, each is judged alone, and then with the
// others that are alike up to the innermost line of the user's. In this order a hoard does not take in an innocent
// site that only shares a helper with it.
func (b *Analysis) judgeGroups(p *traced, judge judge, grows func(growth.Growth)) {
	isTaken := make([]bool, len(p.Sites))
	try := func(numbers []uint32) {
		numbers = slices.DeleteFunc(slices.Clone(numbers), func(number uint32) bool { return isTaken[number] })
		if g, isGrowing := judge(&p.Table, numbers); isGrowing && len(g.Sites) > 0 {
			for _, number := range g.Sites {
				isTaken[number] = true
			}
			grows(g)
		}
	}
	evicting := b.evictingSites(p)
	for _, numbers := range groupSites(p, func(number uint32) (string, bool) { return b.mainVariable(p, number) }) {
		try(slices.Concat(numbers, b.evictedLike(p, numbers, evicting)))
	}
	for numbers := range p.eachSite() {
		try(numbers)
	}
	isOwnLine := make([]bool, len(b.stacks.all))
	for id, f := range b.stacks.all {
		isOwnLine[id] = f.Line > 0 && frames.OwnerOf(f) == report.Own
	}
	startOf := func(number uint32) (uint64, bool) {
		ids := b.stacks.peek(p, p.Sites[number].Stack())
		lead := slices.IndexFunc(ids, func(id frameID) bool { return int(id) < len(isOwnLine) && isOwnLine[id] })
		return b.stacks.hash(ids[:lead+1]), lead >= 0
	}
	for _, numbers := range groupSites(p, startOf) {
		if len(numbers) > 1 {
			try(numbers)
		}
	}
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

// sharedFrames returns the identities of the innermost frames that some sites have in common, without the
// interpreter's.
func (b *Analysis) sharedFrames(p *traced, numbers []uint32) (shared []uint32) {
	for i, number := range numbers {
		own := b.identitiesOf(p, number)
		if i == 0 {
			shared = own
		}
		shared = shared[:sharedStart(shared, own, func(a, b uint32) bool { return a == b })]
	}
	return shared
}

func (b *Analysis) identitiesOf(p *traced, number uint32) (identities []uint32) {
	for _, id := range b.withoutInterpreter(b.stacks.peek(p, p.Sites[number].Stack())) {
		identities = append(identities, b.stacks.identities[id])
	}
	return identities
}

// evictingSite is a site whose tests left objects behind, all of which have been released since, as by a cache that
// evicts. It has no holder to be grouped by.
type evictingSite struct {
	number uint32
	frames []uint32
}

func (b *Analysis) evictingSites(p *traced) (sites []evictingSite) {
	for number, kept := range p.Keeping.Sites {
		if kept.All == (timeline.Level{}) && p.Holders != nil {
			sites = append(sites, evictingSite{number, b.identitiesOf(p, number)})
		}
	}
	return sites
}

// evictedLike finds the sites whose objects came the same way as a holder's. They show that it is bounded.
func (b *Analysis) evictedLike(p *traced, held []uint32, evicting []evictingSite) (like []uint32) {
	if len(evicting) == 0 {
		return nil
	}
	shared := b.sharedFrames(p, held)
	for _, s := range evicting {
		isAlike := p.Sites[s.number].Kind == p.Sites[held[0]].Kind && len(s.frames) >= len(shared) &&
			slices.Equal(s.frames[:len(shared)], shared)
		if isAlike && !slices.Contains(held, s.number) {
			like = append(like, s.number)
		}
	}
	return like
}
