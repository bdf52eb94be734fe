package tracker

import (
	"cmp"
	"slices"

	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/calls"
	"cltrace/internal/trace/record"
)

// This file says what a call that has not returned is waiting for.

// backlog is what a queue has been given and the program has not waited for.
type backlog struct {
	launches   uint64
	launch     snapshot.CallSite // the latest
	kernel     uint32            // its name
	launchedAt uint64
	gates      []gate
}

// gate is a user event that the commands of a queue wait for, from a position on.
type gate struct {
	event identity
	since uint64
}

// maxGates bounds the user events that are remembered for a queue. The oldest, which are kept, hold up the most.
const maxGates = 8

// isShut reports whether the user event still has no status, and commands that wait for it.
func (t *Table) isShut(g gate) bool { return t.isUnset(g.event) && t.recordOf(g.event).detail > 0 }

// queueOf returns a queue itself, an event's queue, or nil. The object may be nil.
func (t *Table) queueOf(o *object) *object {
	if o != nil && o.kind == calls.Event {
		o = t.objects.at(o.parent)
	}
	if o == nil || !o.isA(calls.Queue) {
		return nil
	}
	return o
}

// gatesOf returns the user events with no status that stand before a queue or an event, which may be one itself.
func (t *Table) gatesOf(handle uint64) (gates []gate) {
	r, o := t.existing(handle)
	if o != nil && o.is(unset) {
		return []gate{{event: identity{r, o.born}}}
	}
	if queue := t.queueOf(o); queue != nil {
		for _, g := range t.extras.peek(queue).backlog.gates {
			if t.isShut(g) && (o == queue || g.since < o.born) {
				gates = append(gates, g)
			}
		}
	}
	return gates
}

// holdUp takes in a command's wait list, for its queue.
func (t *Table) holdUp(position, handle uint64, events []uint64) {
	_, queue := t.existing(handle)
	if queue == nil || queue.kind != calls.Queue {
		return
	}
	for _, event := range events {
		for _, g := range t.gatesOf(event) {
			b := &t.extras.of(queue).backlog
			b.gates = slices.DeleteFunc(b.gates, func(old gate) bool { return !t.isShut(old) })
			isKnown := slices.ContainsFunc(b.gates, func(old gate) bool { return old.event == g.event })
			if !isKnown && len(b.gates) < maxGates {
				b.gates = append(b.gates, gate{g.event, position})
			}
		}
	}
}

func (t *Table) launchOn(queue *object) *snapshot.Launch {
	b := &t.extras.peek(queue).backlog
	if b.launches == 0 {
		return nil
	}
	return &snapshot.Launch{CallSite: b.launch, Kernel: t.names.text[b.kernel], Count: b.launches}
}

// queues lists those that are owned or held and have been given commands.
func (t *Table) queues() (all []*object) {
	for o := range t.objects.all {
		if o.extra != 0 && o.isA(calls.Queue) {
			all = append(all, o)
		}
	}
	return all
}

// inFlight lists each queue's latest launch that nobody has waited for, the latest first.
func (t *Table) inFlight() (all []snapshot.Launch) {
	queues := t.queues()
	slices.SortFunc(queues, func(a, b *object) int {
		return cmp.Compare(t.extras.peek(b).backlog.launchedAt, t.extras.peek(a).backlog.launchedAt)
	})
	for _, queue := range queues {
		if launch := t.launchOn(queue); launch != nil {
			all = append(all, *launch)
		}
	}
	return all
}

// Explain says what is known of a call that has not returned. It returns false for one that no cltrace wrote.
func (t *Table) Explain(a record.Activity) (snapshot.Call, bool) {
	callSite, valid := callSiteOf(a.Site)
	if !valid {
		return snapshot.Call{}, false
	}
	call := snapshot.Call{
		CallSite: callSite, Millis: a.Millis, InCallback: a.InCallback, RunsCallback: a.RunsCallback, IsOwn: a.IsOwn,
		Bad: t.observed.ending.Doubted(callSite, calls.None),
	}
	awaited := a.Awaited[:]
	// A driver may finish a queue when that is released, or its context. The slot does not say which one it is.
	if family := familyOf(callSite); calls.Table[callSite.Call()].Operation == calls.OpRelease &&
		(family == calls.Queue || family == calls.Context) {
		for _, queue := range t.queues() {
			awaited = append(awaited, queue.handle)
		}
	}
	for _, handle := range awaited {
		for _, g := range t.gatesOf(handle) {
			if site := t.objects.at(g.event.object).site; !slices.Contains(call.UserEvents, site) {
				call.UserEvents = append(call.UserEvents, site)
			}
		}
		if launch := t.launchBehind(handle, callSite); launch != nil {
			call.Launch = launch
		}
	}
	return call, true
}

// launchBehind returns the launch that a call makes of a kernel, or that it waits for with an event or a queue.
func (t *Table) launchBehind(handle uint64, call snapshot.CallSite) *snapshot.Launch {
	_, o := t.existing(handle)
	switch {
	case o == nil:
	case o.kind == calls.Kernel:
		return &snapshot.Launch{CallSite: call, Kernel: t.names.text[o.detail], Count: 1}
	case o.kind == calls.Event && o.hasKernelName() && o.detail != 0:
		return &snapshot.Launch{CallSite: t.sites[o.site].CallSite, Kernel: t.names.text[o.detail], Count: 1}
	case t.queueOf(o) != nil:
		if queue := t.queueOf(o); o == queue || t.extras.peek(queue).backlog.launchedAt < o.born {
			return t.launchOn(queue)
		}
	}
	return nil
}
