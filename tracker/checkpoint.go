package tracker

import (
	"maps"
	"slices"

	"cltrace/internal/table/snapshot"
	"cltrace/internal/table/trail"
	"cltrace/internal/trace/calls"
	"cltrace/internal/trace/record"
	"cltrace/internal/trace/wire"
)

// Checkpoint writes the whole table, or replaces it with the one that is read. If that fails, the table is empty.
// The order here is the trace format, to whose end each version has added.
func (t *Table) Checkpoint(codec *wire.Codec) {
	if codec.Reads() {
		*t = *New()
		t.TraceVersion = codec.Version
	}
	c := &checkpoint{Codec: snapshot.Codec{Codec: codec}, w: codec, t: t}
	c.definitions()
	c.names(&t.names)
	c.sites()
	c.Sites = len(t.sites)
	c.objects()
	c.findings()
	t.timeline.Checkpoint(codec)
	if codec.Reads() && codec.Err() == nil {
		t.relink(codec)
	}
	if c.Version >= 2 {
		c.uses()
		c.inherited()
		t.scopes.Checkpoint(c.Codec)
		c.observations()
	}
	if c.Version >= 3 {
		c.ending()
		c.waiters()
		c.recorded()
		t.pending.Checkpoint(c.Codec)
		c.CallSite(&t.unwatched)
		c.keeping()
	}
	c.trails()
	if codec.Reads() && codec.Err() != nil {
		*t = *New()
	}
}

type checkpoint struct {
	snapshot.Codec
	w *wire.Codec // the same, for wire's functions
	t *Table
}

func (c *checkpoint) ref(r *ref) { wire.Below(c.w, r, c.t.objects.size) }

func (c *checkpoint) identity(id *identity) {
	c.ref(&id.object)
	c.Uints(&id.born)
}

func (c *checkpoint) definitions() {
	t := c.t
	wire.Map(c.w, &t.modules, func(id *uint32, m *snapshot.Module) {
		wire.Number(c.w, id)
		c.Uints(&m.Size, &m.Modified)
		c.Strings(&m.Path, &m.BuildID)
	})
	wire.Map(c.w, &t.scripts, func(id *uint32, s *snapshot.Script) {
		wire.Number(c.w, id)
		c.Uints(&s.Language, &s.Line)
		c.Strings(&s.Function, &s.File)
	})

	// A list of a million stacks would be large, so they are coded one at a time.
	code := func(id uint32, stack snapshot.Stack) (uint32, snapshot.Stack) {
		wire.Below(c.w, &id, record.MaxID)
		wire.Number(c.w, &stack.End)
		c.Words(&stack.Frames)
		return id, stack
	}
	count := c.Count(t.stacks.Len())
	for id, stack := range t.stacks.All() {
		code(id, stack)
	}
	for ; c.Reads() && count > 0 && c.Err() == nil; count-- {
		t.stacks.Set(code(0, snapshot.Stack{}))
	}
}

func (c *checkpoint) names(n *names) {
	wire.Items(c.w, n.text[1:], func(name *string) { c.Strings(name) }, func(name string) {
		want := len(n.text)
		c.Check(int(n.id(name)) == want, "a name is repeated")
	})
}

func (c *checkpoint) sites() {
	wire.List(c.w, &c.t.sites, func(s *snapshot.Site) {
		c.CallSite(&s.CallSite)
		c.Kind(&s.Kind)
		c.Uints(&s.Made, &s.MadeBytes, &s.Released)
	})
}

// Objects keep their indexes in the slab, so that refs need no translation.
func (c *checkpoint) objects() {
	t := c.t
	for count := c.Count(int(t.objects.size) - 1); int(t.objects.size) <= count; {
		t.objects.add()
	}
	last := &object{}
	for r := ref(1); r < t.objects.size; r++ {
		o := t.objects.at(r)
		if wire.Number(c.w, &o.flags); o.flags != 0 {
			c.object(o, last)
			last = o
		}
	}
	wire.List(c.w, &t.dead, c.ref)
}

// Neighbours are alike, so the large fields are stored as differences.
func (c *checkpoint) object(o, last *object) {
	handle, born, when, hasExtra := o.handle^last.handle, o.born^last.born, o.when^last.when, o.extra != 0
	c.Uints(&handle, &born, &when, &o.bytes, &o.references)
	o.handle, o.born, o.when = handle^last.handle, born^last.born, when^last.when
	wire.Number(c.w, &o.site)
	c.ref(&o.parent)
	wire.Number(c.w, &o.detail)
	c.CallSite(&o.released)
	c.Life(&o.earlier)
	wire.Number(c.w, &o.route)
	if c.Bools(&hasExtra); hasExtra {
		c.extra(c.t.extras.of(o))
	}
}

func (c *checkpoint) extra(x *extra) {
	c.Uints(&x.pile.count, &x.pile.votes)
	c.CallSite(&x.pile.leader)
	c.Uints(&x.mapped.object, &x.mapped.queue)
	c.Bools(&x.mapped.inside)
	c.CallSite(&x.history.latest)
	wire.List(c.w, &x.history.steps, func(step *snapshot.Step) {
		c.CallSite(&step.CallSite)
		c.Uints(&step.Count)
		wire.Number(c.w, &step.Reach)
	})
	wire.List(c.w, &x.parents, c.ref)
	wire.Map(c.w, &x.details, func(key *record.Key, value *string) {
		wire.Number(c.w, key)
		c.Strings(value)
	})
}

func (c *checkpoint) findings() {
	t := c.t
	wire.Map(c.w, &t.errors, func(misuse *snapshot.Misuse, count *uint64) {
		c.Misuse(misuse)
		c.Uints(count)
	})
	wire.Map(c.w, &t.pileUps, func(site *uint32, p *snapshot.PileUp) {
		c.Site(&p.Queue)
		c.CallSite(&p.At)
		c.Uints(&p.Count)
		*site = p.Queue
	})
	wire.Items(c.w, slices.Sorted(maps.Keys(t.unknowns.names)), func(name *string) { c.Strings(name) },
		t.unknowns.addName)
	kinds := len(t.unseen) // older versions have fewer
	c.Uints(&t.replaced)
	wire.Below(c.w, &kinds, len(t.unseen)+1)
	for kind := range kinds {
		c.Uints(&t.unseen[kind])
	}
}

func (c *checkpoint) uses() {
	t := c.t
	c.names(&t.signatures)
	c.Uints(&t.unknowns.underWay)
	wire.Number(c.w, &t.unknowns.returned)
	wire.Map(c.w, &t.inCallback, func(handle, count *uint64) { c.Uints(handle, count) })
	wire.Map(c.w, &t.releasedUses, func(key *useKey, count *uint64) {
		c.Site(&key.group)
		c.CallSite(&key.callSite)
		c.Uints(count)
	})
	for o := range t.objects.all {
		c.CallSite(&o.used)
		wire.Number(c.w, &o.unknownCalls)
		if o.extra != 0 {
			c.CallSite(&t.extras.of(o).late)
		}
		if o.isA(calls.Kernel) {
			c.arguments(o)
		}
	}
}

func (c *checkpoint) argumentRef(r *ref) {
	c.ref(r)
	c.Check(*r == 0 || canBeArgument(c.t.objects.at(*r).kind), "a kernel's argument is no object")
}

func (c *checkpoint) arguments(kernel *object) {
	t := c.t
	list := t.arguments.all[kernel.arguments]
	wire.Below(c.w, &list.signature, len(t.signatures.text))
	wire.List(c.w, &list.bound, func(b *binding) {
		c.argumentRef(&b.object)
		c.CallSite(&b.set)
	})
	if c.Reads() && (list.signature != 0 || len(list.bound) > 0) {
		t.setArguments(kernel, list)
	}
	wire.Items(c.w, t.arguments.suspects[kernel.arguments], c.Misuse,
		func(misuse snapshot.Misuse) { t.arguments.addSuspect(kernel, misuse) })
}

func (c *checkpoint) inherited() {
	wire.Map(c.w, &c.t.inherited, func(handle *uint64, count *inheritedCount) {
		callSite := snapshot.CallSiteOf(0, count.call)
		c.Uints(handle)
		wire.Number(c.w, &count.change)
		c.CallSite(&callSite)
		count.call = callSite.Call()
	})
}

func (c *checkpoint) observations() {
	o := &c.t.observed
	if c.Version == 2 {
		wire.List(c.w, &o.ending.InCall, func(call *snapshot.Call) { c.CallSite(&call.CallSite) })
	}
	o.failures.Checkpoint(c.Codec)
	o.queued.Checkpoint(c.Codec)
	o.readings.Checkpoint(c.Codec)
	o.threads.Checkpoint(c.w)
}

func (c *checkpoint) ending() {
	t := c.t
	t.observed.ending.Checkpoint(c.Codec)
	for _, queue := range t.queues() {
		b := &t.extras.of(queue).backlog
		c.Uints(&b.launches)
		c.CallSite(&b.launch)
		wire.Below(c.w, &b.kernel, len(t.names.text))
		c.Uints(&b.launchedAt)
		wire.List(c.w, &b.gates, func(g *gate) {
			c.identity(&g.event)
			c.Uints(&g.since)
		})
	}
	c.Uints(&t.observed.lastCommand)
	wire.List(c.w, &t.observed.keepers, c.InContext)
	isOther := func(id uint32) bool { return !t.modules[id].IsDriver }
	drivers := slices.DeleteFunc(slices.Collect(maps.Keys(t.modules)), isOther)
	wire.Items(c.w, drivers, func(id *uint32) { wire.Number(c.w, id) }, t.markDriver)
}

func (c *checkpoint) waiters() {
	all := &c.t.waiters
	c.Bools(&all.isInUse)
	wire.Items(c.w, all.list, func(one *waiter) {
		c.Uints(&one.queue)
		wire.List(c.w, &one.waits, c.identity)
		c.identity(&one.event)
		c.identity(&one.effect)
	}, all.add)
	wire.Set(c.w, &all.cancelled, c.identity)
}

func (c *checkpoint) recorded() {
	t := c.t
	for commands := range t.objects.all {
		if commands.isA(calls.CommandBuffer) {
			wire.Items(c.w, slices.Collect(maps.Keys(t.arguments.recorded[commands.arguments])),
				func(a *recordedArgument) {
					c.argumentRef(&a.object)
					c.Argument(&a.Argument)
					c.Check(a.object != 0, "a kernel's argument is no object")
				},
				func(a recordedArgument) { t.addRecorded(commands, a) })
		}
	}
}

func (c *checkpoint) keeping() {
	c.Uints(&c.t.position)
	c.t.keeping.Checkpoint(c.Codec)
	for o := range c.t.objects.all {
		wire.Number(c.w, &o.usedAfter)
	}
}

// Before version 3, every trail is unknown.
func (c *checkpoint) trails() {
	t := c.t
	if c.Version < 3 {
		for o := range t.objects.all {
			o.trail = trail.Unknown
		}
		return
	}
	t.trails.Checkpoint(c.w, func(callSite *uint32) { c.CallSite((*snapshot.CallSite)(callSite)) })
	for i := range t.sites {
		c.CallSite(&t.sites[i].ReleasedBy)
		c.Uints(&t.sites[i].ReleasedAt)
	}
	for o := range t.objects.all {
		wire.Below(c.w, &o.trail, len(t.trails.Steps))
	}
}
