package tracker

import (
	"cmp"
	"encoding/binary"
	"maps"
	"slices"

	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/calls"
	"cltrace/internal/trace/record"
	"cltrace/internal/trace/wire"
)

const (
	oldestKept = 3      // objects described for each group
	useHostPtr = 1 << 3 // CL_MEM_USE_HOST_PTR
)

// Snapshot groups the owned objects made at or after a position. The table can go on.
func (t *Table) Snapshot(since uint64) snapshot.Table {
	s := snapshot.Table{
		Modules: maps.Clone(t.modules), Scripts: maps.Clone(t.scripts), Stacks: t.stacks.Clone(),
		Sites: slices.Clone(t.sites), History: t.timeline.History(), Scan: t.scan, Scopes: t.scopes.Snapshot(t.errors),
		ReleasedUses: t.releasedUses.sorted(), Unwatched: t.unwatched,
		UnknownFunctions: slices.Sorted(maps.Keys(t.unknowns.names)), Unseen: t.unseen, Replaced: t.replaced,
		PileUps: slices.SortedFunc(maps.Values(t.pileUps), func(a, b snapshot.PileUp) int {
			return cmp.Compare(a.Queue, b.Queue)
		}),
	}
	s.Keeping, s.Holders = t.Keeping(), t.holders
	s.Trails = slices.Clone(t.trails.Steps)
	s.Observations = t.observations(s.History)
	for misuse, count := range t.errors {
		s.Errors = append(s.Errors, snapshot.Error{Misuse: misuse, Count: count})
	}
	slices.SortFunc(s.Errors, compareErrors)

	groups, ancestors := t.newLeakGroups(), newAncestors(t)
	uses, makers := useCounts{}, endedMakers{}
	for o := range t.objects.owned {
		if o.born >= since {
			group := groups.add(t, o)
			ancestors.mark(o, group)
			uses[useKey{group, o.used, o.trail}]++
			t.addFate(&groups.leaks[group], o)
			makers.add(group, t.observed.threads.EndOfMaker(o.birth()))
		}
	}
	for i, oldest := range groups.oldest {
		for _, o := range oldest {
			groups.leaks[i].Oldest = append(groups.leaks[i].Oldest, t.details(o))
		}
	}
	s.Leaks, s.Held, s.LeakUses, s.EndedThreads = groups.leaks, ancestors.groups(), uses.sorted(), makers
	return s
}

func compareErrors(a, b snapshot.Error) int {
	if order := slices.Compare(misuseWords(a.Misuse), misuseWords(b.Misuse)); order != 0 {
		return order
	}
	x, y := a.Argument, b.Argument
	return cmp.Or(cmp.Compare(x.Position, y.Position), cmp.Compare(x.Index, y.Index), cmp.Compare(x.Set, y.Set),
		cmp.Compare(x.Kernel, y.Kernel), cmp.Compare(x.Name, y.Name), cmp.Compare(wire.Bit(y.Repeated), wire.Bit(x.Repeated)),
		cmp.Compare(a.Command.CallSite, b.Command.CallSite), cmp.Compare(a.Command.QueueSite, b.Command.QueueSite),
		cmp.Compare(a.Again, b.Again))
}

func misuseWords(m snapshot.Misuse) []uint64 {
	return []uint64{
		uint64(m.Fault), uint64(m.At), uint64(m.Life.Site), uint64(m.Life.Released), uint64(m.Earlier.Site),
		uint64(m.Earlier.Released),
	}
}

type leakKey struct {
	site, kernel          uint32
	storage               snapshot.Storage
	intended              bool
	late                  snapshot.CallSite
	name, reason, history string
}

type leakGroups struct {
	ids     map[leakKey]uint32
	leaks   []snapshot.Leak
	oldest  [][]*object
	lastKey leakKey // neighbours are usually alike
	lastID  uint32
}

// newLeakGroups makes room for a group at each site that has live objects. Growing a long list would leave
// several times its size behind as garbage.
func (t *Table) newLeakGroups() leakGroups {
	count := 0
	for _, site := range t.sites {
		if site.Made > site.Released {
			count++
		}
	}
	return leakGroups{ids: make(map[leakKey]uint32, count), leaks: slices.Grow([]snapshot.Leak(nil), count)}
}

func (g *leakGroups) add(t *Table, o *object) uint32 {
	key := t.keyOf(o)
	if len(g.leaks) == 0 || key != g.lastKey {
		id, known := g.ids[key]
		if !known {
			id = uint32(len(g.leaks))
			g.ids[key], g.oldest = id, append(g.oldest, nil)
			g.leaks = append(g.leaks, snapshot.Leak{
				Site: o.site, Kernel: t.names.text[key.kernel], Name: key.name,
				Intended: key.intended, Reason: key.reason,
				Storage: key.storage, Late: key.late, History: slices.Clone(t.extras.peek(o).history.steps),
			})
		}
		g.lastKey, g.lastID = key, id
	}
	leak, oldest := &g.leaks[g.lastID], g.oldest[g.lastID]
	leak.Count++
	leak.Scopes.Add(t.scopes.Of(o.birth()), snapshot.InScope{Count: 1, Bytes: o.bytes, Reused: wire.Bit(o.is(reused))})
	leak.Scanned.Add(t.scan, o.born)
	if holder, isKnown := t.holders.HolderOf(o.born, o.references); isKnown {
		leak.Holders.Add(holder, o.bytes)
	}
	leak.Bytes += o.bytes
	leak.References += o.references
	if len(oldest) < oldestKept || o.born < oldest[oldestKept-1].born {
		at, _ := slices.BinarySearchFunc(oldest, o.born, func(e *object, born uint64) int {
			return cmp.Compare(e.born, born)
		})
		oldest = slices.Insert(oldest, at, o)
		g.oldest[g.lastID] = oldest[:min(len(oldest), oldestKept)]
	}
	return g.lastID
}

func (o *object) hasKernelName() bool {
	return o.kind == calls.Kernel || o.kind == calls.Event && !o.is(unset)
}

func (t *Table) keyOf(o *object) leakKey {
	key := leakKey{site: o.site, storage: t.storageOf(o)}
	if o.hasKernelName() {
		key.kernel = o.detail
	}
	if o.extra == 0 {
		return key
	}
	x := t.extras.peek(o)
	key.name, key.late = x.details[record.KeyName], x.late
	key.reason, key.intended = x.details[record.KeyIntended]
	var history []byte
	for _, step := range x.history.steps {
		for _, word := range []uint64{uint64(step.CallSite), step.Count, uint64(step.Reach)} {
			history = binary.AppendUvarint(history, word)
		}
	}
	key.history = string(history)
	return key
}

func (t *Table) storageOf(o *object) snapshot.Storage {
	switch {
	case o.kind.Family() != calls.Buffer:
	case calls.Table[t.sites[o.site].Call()].Operation == calls.OpImport:
		return snapshot.Imported
	case o.detail&useHostPtr != 0:
		return snapshot.Host
	}
	return snapshot.Driver
}

// details describes one leaked object.
func (t *Table) details(o *object) snapshot.Object {
	described := snapshot.Object{
		Handle: o.handle, References: o.references, Bytes: o.bytes, Pending: o.is(unset),
		Details: maps.Clone(t.extras.peek(o).details),
	}
	described.Millis, described.Thread = record.SplitWhen(o.when)
	if o.kind.Family() == calls.Buffer || o.kind == calls.SVM {
		described.Flags = o.detail
	}
	if context := t.contextOf(o); context != nil {
		described.Context, described.ContextDevices = context.handle, t.extras.peek(context).details[record.KeyDevices]
	}
	return described
}

func (t *Table) contextOf(o *object) *object {
	for o.parent != 0 && !o.is(gone) {
		o = t.objects.at(o.parent)
		if o.kind == calls.Context {
			return o
		}
	}
	return nil
}
