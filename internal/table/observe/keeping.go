package observe

import (
	"iter"
	"maps"
	"slices"

	"cltrace/internal/table/snapshot"
	"cltrace/internal/table/timeline"
	"cltrace/internal/trace/wire"
)

// Object is what Keeping needs to know of one.
type Object struct {
	Birth
	Site     uint32
	Bytes    uint64
	LastUse  uint64 // about its position, or that of the birth
	IsReused bool   // by a later test
}

// Keeping gathers snapshot.Keeping. Its zero value is ready.
type Keeping struct {
	clock    clock
	evicted  map[uint32]uint64 // by site
	tornDown tally             // since the latest test's body

	atShutdown *snapshot.Keeping
}

type tally map[uint32]*snapshot.Kept

func (t *tally) of(site uint32) *snapshot.Kept {
	if (*t)[site] == nil {
		put(t, site, new(snapshot.Kept))
	}
	return (*t)[site]
}

// Create is told of each creation, with the number of objects and of launches so far.
func (k *Keeping) Create(position, created, launches uint64) {
	if created+launches >= k.clock.next {
		k.clock.add(tick{created + launches, created, position})
	}
}

// Outlived is told of the last release of an object that was made before Scopes.EarlierTestsEnd.
func (k *Keeping) Outlived(o Object, scopes *Scopes) {
	switch {
	case k.atShutdown != nil || scopes.tests.at(o.Position) == nil:
	case scopes.phases.isAtWork():
		k.evict(o.Site, 1)
	default:
		k.tornDown.addOfTest(o, scopes, false)
	}
}

// NewPhase is told when a scope record has been applied. A teardown that a further test follows was not the last.
func (k *Keeping) NewPhase(scopes *Scopes) {
	if scopes.phases.isAtWork() {
		for site, kept := range k.tornDown {
			k.evict(site, kept.All.Count)
		}
		clear(k.tornDown)
	}
}

func (k *Keeping) evict(site uint32, count uint64) { put(&k.evicted, site, k.evicted[site]+count) }

func (t *tally) addOfTest(o Object, scopes *Scopes, isOwned bool) {
	kept, one := t.of(o.Site), timeline.Level{Count: 1, Bytes: o.Bytes}
	kept.All.Add(one)
	kept.ByTest.Add(snapshot.Scope{Test: scopes.tests.nameAt(o.Position)},
		snapshot.InScope{Count: 1, Bytes: o.Bytes, Reused: wire.Bit(o.IsReused)})
	if scopes.phases.bodies.at(o.Position) != nil {
		kept.InBodies.Add(one)
		if isOwned && !o.IsReused {
			kept.Unused.Add(one)
		}
	}
}

// Now is where a run has got to.
type Now struct{ Position, Created, Launches uint64 }

// ShutDown fixes the result. Only the first call counts.
func (k *Keeping) ShutDown(now Now, owned iter.Seq[Object], scopes *Scopes) {
	if k.atShutdown == nil {
		result := k.Snapshot(now, owned, scopes)
		result.AtShutdown = true
		k.atShutdown = &result
	}
}

// Snapshot returns what was kept until shutdown, or else what is kept now.
func (k *Keeping) Snapshot(now Now, owned iter.Seq[Object], scopes *Scopes) snapshot.Keeping {
	if k.atShutdown != nil {
		return *k.atShutdown
	}
	if scopes.phases.tests == 0 {
		halfway := k.clock.halfway(now)
		return snapshot.Keeping{Halfway: halfway.created, Sites: madeSince(halfway.position, now.Position, owned)}
	}
	sites := tally{}
	for site, kept := range k.tornDown {
		*sites.of(site) = *kept
		sites[site].ByTest = maps.Clone(kept.ByTest)
	}
	for site, count := range k.evicted {
		sites.of(site).Evicted = count
	}
	for o := range owned {
		if scopes.tests.at(o.Position) != nil {
			sites.addOfTest(o, scopes, true)
		}
	}
	return snapshot.Keeping{Tests: scopes.phases.tests, Sites: sites}
}

// madeSince is for a run with no tests. There an object is unused if it has been idle for longer than it was in use.
// The newest of a hoard have had no time for that, so they go by the rest of their site.
func madeSince(start, end uint64, owned iter.Seq[Object]) tally {
	sites := tally{}
	for o := range owned {
		if o.Position >= start {
			kept, one := sites.of(o.Site), timeline.Level{Count: 1, Bytes: o.Bytes}
			kept.All.Add(one)
			if o.LastUse-o.Position < end-min(end, o.LastUse) {
				kept.Unused.Add(one)
			}
		}
	}
	for _, kept := range sites {
		kept.InBodies = kept.All
		if 2*kept.Unused.Count >= kept.All.Count {
			kept.Unused = kept.All
		}
	}
	return sites
}

// clock has the positions of evenly spread creations, by the count of objects and launches.
type clock struct {
	ticks      []tick
	step, next uint64
}

type tick struct{ time, created, position uint64 }

const mostTicks = 256

func (c *clock) add(t tick) {
	c.ticks, c.step = append(c.ticks, t), max(c.step, 1)
	for len(c.ticks) > mostTicks {
		c.step *= 2
		c.ticks = slices.CompactFunc(c.ticks, func(a, b tick) bool { return a.time/c.step == b.time/c.step })
	}
	c.next = (t.time/c.step + 1) * c.step
}

// halfway returns the first creation of the second half, or the end if it has none.
func (c *clock) halfway(now Now) tick {
	for _, t := range c.ticks {
		if 2*t.time > now.Created+now.Launches {
			return t
		}
	}
	return tick{created: now.Created, position: now.Position}
}
