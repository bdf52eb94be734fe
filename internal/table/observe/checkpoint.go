package observe

// Each Checkpoint method writes its receiver, or reads into one that is new.

import (
	"cltrace/internal/table/snapshot"
	"cltrace/internal/table/timeline"
	"cltrace/internal/trace/record"
	"cltrace/internal/trace/wire"
)

const threadLimit = 1 << 32

// Checkpoint codes the calls that failed or never returned.
func (e *Ending) Checkpoint(c snapshot.Codec) {
	bad := func(bad *snapshot.BadHandle) {
		c.Uints(&bad.Value)
		wire.Number(c.Codec, &bad.Position)
		c.Kind(&bad.Wanted)
		c.Kind(&bad.Is)
	}
	wire.List(c.Codec, &e.InCall, func(call *snapshot.Call) {
		c.CallSite(&call.CallSite)
		c.Uints(&call.Millis)
		c.Bools(&call.InCallback, &call.RunsCallback, &call.IsOwn)
		wire.Optional(c.Codec, &call.Bad, bad)
		wire.List(c.Codec, &call.UserEvents, c.Site)
		wire.Optional(c.Codec, &call.Launch, func(l *snapshot.Launch) {
			c.CallSite(&l.CallSite)
			c.Uints(&l.Count)
			c.Strings(&l.Kernel)
		})
	})
	wire.List(c.Codec, &e.Failed, func(f *snapshot.FailedCall) {
		c.CallSite(&f.CallSite)
		c.Uints(&f.Count)
		wire.Number(c.Codec, &f.Status)
		c.Uints(&f.Position)
		wire.Optional(c.Codec, &f.Bad, bad)
		wire.List(c.Codec, &f.Contexts, c.InContext)
	})
	wire.Optional(c.Codec, &e.Fault, func(s *snapshot.Signal) {
		c.Uints(&s.Number)
		wire.Below(c.Codec, &s.Stack, record.MaxID)
		c.Bools(&s.Stray)
	})
	wire.Map(c.Codec, &e.doubted, func(p *parameter, value *snapshot.BadHandle) {
		c.CallSite(&p.callSite)
		bad(value)
		p.position = value.Position
	})
}

// Checkpoint codes the shortages and the failed builds.
func (f *Failures) Checkpoint(c snapshot.Codec) {
	wire.List(c.Codec, &f.Shortages, func(s *snapshot.Shortage) {
		c.CallSite(&s.CallSite)
		c.Uints(&s.Count)
		wire.Number(c.Codec, &s.Status)
		c.Uints(&s.Size, &s.Queued, &s.Millis, &s.Live.Count, &s.Live.Bytes)
		s.Memory.Checkpoint(c.Codec)
		wire.List(c.Codec, &s.Largest, func(site *timeline.SiteLevel) {
			c.Site(&site.Site)
			site.Level.Checkpoint(c.Codec)
		})
	})
	wire.List(c.Codec, &f.Builds, func(b *snapshot.FailedBuild) {
		c.CallSite(&b.CallSite)
		c.Uints(&b.Count)
		c.Strings(&b.Log)
	})
	c.Check(max(len(f.Shortages), len(f.Builds)) <= maxFailingCallSites, "it has too many failures")
}

// Checkpoint codes each site's highest level, and the objects from which its present one follows.
func (q *Queued) Checkpoint(c snapshot.Codec) {
	wire.Map(c.Codec, &q.sites, func(number *uint32, s **queuedSite) {
		c.Site(number)
		wire.Target(s).highest.Checkpoint(c.Codec)
	})
	objects := q.objects
	wire.Map(c.Codec, &objects, func(handle *uint64, o *queuedObject) {
		c.Uints(handle)
		c.Site(&o.site)
		if c.Uints(&o.bytes); c.Reads() {
			q.Add(*handle, o.site, o.bytes)
		}
	})
}

// Checkpoint codes the measurements.
func (r *Readings) Checkpoint(c snapshot.Codec) {
	c.Uints(&r.words)
	wire.List(c.Codec, &r.list, func(m *snapshot.Measurement) {
		c.CallSite(&m.CallSite)
		c.Bools(&m.Returned)
		c.Uints(&m.Round, &m.Thread, &m.Micros, &m.Progress, &m.Faults)
		m.Memory.Checkpoint(c.Codec)
		c.Uints(&m.Heap, &m.Writable)
	})
}

// Checkpoint codes the threads' ends.
func (t *Threads) Checkpoint(c *wire.Codec) {
	wire.Map(c, &t.ends, func(thread *int, positions *[]uint64) {
		wire.Below(c, thread, threadLimit)
		c.Words(positions)
	})
}

// Checkpoint codes the tests and the threads' own scopes.
func (s *Scopes) Checkpoint(c snapshot.Codec) {
	c.Strings(&s.ctest)
	s.tests.checkpoint(c.Codec)
	if p := &s.phases; c.Version >= 3 {
		wire.Number(c.Codec, &p.current)
		c.Uints(&p.tests, &p.earlierEnd)
		c.Bools(&p.isCounted)
		p.bodies.checkpoint(c.Codec)
	}
	wire.Map(c.Codec, &s.threads, func(id *int, pointer **threadScopes) {
		thread := wire.Target(pointer)
		wire.Below(c.Codec, id, threadLimit)
		c.Uints(&thread.extra)
		wire.List(c.Codec, &thread.open, func(name *string) { c.Strings(name) })
		c.Check(len(thread.open) <= maxScopeDepth, "its scopes are too deep")
		thread.spans.checkpoint(c.Codec)
		c.Since(3, &thread.since)
	})
	wire.Items(c.Codec, s.ran, func(scope *snapshot.Scope) { c.Strings(&scope.Test, &scope.Own) }, s.noteRun)
	wire.Map(c.Codec, &s.errors, func(misuse *snapshot.Misuse, marks *[]errorMark) {
		c.Misuse(misuse)
		wire.List(c.Codec, marks, func(mark *errorMark) {
			c.Strings(&mark.test)
			c.Uints(&mark.total)
		})
	})
	s.findTestStart()
}

func (s *spans) checkpoint(c *wire.Codec) {
	wire.List(c, s, func(one *span) {
		c.Uints(&one.from, &one.to)
		c.Strings(&one.name)
	})
}

// Checkpoint codes all that has been gathered.
func (k *Keeping) Checkpoint(c snapshot.Codec) {
	const longestStep = 1 << 60
	wire.Below(c.Codec, &k.clock.step, longestStep)
	c.Uints(&k.clock.next)
	wire.List(c.Codec, &k.clock.ticks, func(t *tick) {
		wire.Below(c.Codec, &t.time, longestStep)
		c.Uints(&t.created, &t.position)
	})
	c.Check(len(k.clock.ticks) <= mostTicks, "its clock has too many ticks")
	wire.Map(c.Codec, &k.evicted, func(site *uint32, count *uint64) {
		c.Site(site)
		c.Uints(count)
	})
	k.tornDown.checkpoint(c)
	wire.Optional(c.Codec, &k.atShutdown, func(result *snapshot.Keeping) {
		result.AtShutdown = true
		c.Uints(&result.Tests, &result.Halfway)
		(*tally)(&result.Sites).checkpoint(c)
	})
}

func (t *tally) checkpoint(c snapshot.Codec) {
	wire.Map(c.Codec, t, func(site *uint32, pointer **snapshot.Kept) {
		kept := wire.Target(pointer)
		c.Site(site)
		kept.All.Checkpoint(c.Codec)
		kept.InBodies.Checkpoint(c.Codec)
		kept.Unused.Checkpoint(c.Codec)
		c.Uints(&kept.Evicted)
		wire.Map(c.Codec, &kept.ByTest, func(scope *snapshot.Scope, made *snapshot.InScope) {
			c.Strings(&scope.Test)
			c.Uints(&made.Count, &made.Bytes, &made.Reused)
		})
	})
}
