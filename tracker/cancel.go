package tracker

// A user event with a negative status ends the commands that wait for it, and those that wait for them. Such a command
// waits for its other user events no more, frees no block and opens no mapping. OpenCL leaves open what becomes of the
// later commands of its queue, so those are given the benefit of the doubt either way.

import (
	"maps"
	"slices"

	"cltrace/internal/trace/calls"
	"cltrace/internal/trace/record"
)

// identity is one object, whatever becomes of its address and of its record. The zero value is none.
type identity struct {
	object ref
	born   uint64
}

func (t *Table) identify(handle uint64) identity {
	if r, o := t.search(handle); o != nil {
		return identity{r, o.born}
	}
	return identity{}
}

// recordOf returns nil once the object has been forgotten.
func (t *Table) recordOf(id identity) *object {
	if o := t.objects.at(id.object); o.is(inUse) && o.born == id.born {
		return o
	}
	return nil
}

// waiter is a command that a user event may yet cancel, or else one effect of such a command.
type waiter struct {
	queue  uint64
	waits  []identity
	event  identity
	effect identity // the block that it frees, or the mapping that it opens
}

type waiters struct {
	isInUse bool     // a command has waited for a user event
	list    []waiter // in the order of their enqueues
	pruneAt int
	events  map[identity]bool // of those in the list
	// cancelled has the events that have ended in an error, and the blocks whose free may not have happened.
	cancelled map[identity]bool
}

func newWaiters() waiters {
	return waiters{events: map[identity]bool{}, cancelled: map[identity]bool{}}
}

func (t *Table) isUnset(event identity) bool {
	o := t.recordOf(event)
	return o != nil && o.is(unset)
}

// addWaiter takes in a command that has been enqueued, with its wait list.
func (t *Table) addWaiter(w waiter, events []uint64) {
	all := &t.waiters
	var isBlocked, isCancelled bool
	for _, handle := range events {
		event := t.identify(handle)
		w.waits = append(w.waits, event)
		isBlocked = isBlocked || t.isUnset(event) || all.events[event]
		isCancelled = isCancelled || all.cancelled[event]
	}
	switch {
	case isCancelled:
		t.cancelWaiter(w, true)
	case isBlocked || w.effect != identity{} && len(all.list) > 0:
		all.add(w)
	}
	if len(all.list)+len(all.cancelled) > all.pruneAt {
		t.pruneWaiters()
	}
}

func (all *waiters) add(w waiter) {
	all.list = append(all.list, w)
	if w.event != (identity{}) {
		all.events[w.event] = true
	}
}

// pruneWaiters drops what no user event can reach any more.
func (t *Table) pruneWaiters() {
	all := &t.waiters
	old := all.list
	all.list, all.events = nil, map[identity]bool{}
	for _, w := range old {
		if slices.ContainsFunc(w.waits, func(event identity) bool { return t.isUnset(event) || all.events[event] }) ||
			t.recordOf(w.effect) != nil && len(all.list) > 0 {
			all.add(w)
		}
	}
	maps.DeleteFunc(all.cancelled, func(id identity, _ bool) bool { return t.recordOf(id) == nil })
	all.pruneAt = 64 + 2*(len(all.list)+len(all.cancelled))
}

func (t *Table) applyCancellable(c record.Cancellable, events []uint64) bool {
	callSite, valid := callSiteOf(c.Site)
	if !valid || !t.waiters.isInUse {
		return valid
	}
	w := waiter{queue: c.Queue}
	if calls.Table[callSite.Call()].Operation != calls.OpMap {
		if r, o := t.search(c.Pointer); o != nil && o.kind.Family() == calls.SVM && o.is(gone) && o.released == callSite {
			w.effect = identity{r, o.born}
		}
	} else if open := t.mappings.open[mapKey{c.Object, c.Pointer}]; len(open) > 0 {
		w.effect = identity{open[len(open)-1], t.objects.at(open[len(open)-1]).born}
	}
	if w.effect != (identity{}) {
		t.addWaiter(w, events)
	}
	return true
}

// cancel takes in a user event's negative status. A command waits only for earlier ones, so one pass finds them all.
func (t *Table) cancel(handle uint64) {
	all, event := &t.waiters, t.identify(handle)
	if !t.isUnset(event) {
		return // the driver will refuse a second status
	}
	all.isInUse, all.cancelled[event] = true, true
	queues := map[uint64]bool{} // that have had a command cancelled
	isCommand := func(event identity) bool {
		o := t.recordOf(event)
		return o == nil || o.is(unowned) || t.sites[o.site].Call() != createUserEvent
	}
	all.list = slices.DeleteFunc(all.list, func(w waiter) bool {
		isSure := slices.ContainsFunc(w.waits, func(event identity) bool { return all.cancelled[event] })
		if !isSure && !queues[w.queue] && (len(queues) == 0 || !slices.ContainsFunc(w.waits, isCommand)) {
			return false
		}
		queues[w.queue] = true
		t.cancelWaiter(w, isSure)
		return true
	})
}

func (t *Table) cancelWaiter(w waiter, isSure bool) {
	switch o := t.recordOf(w.effect); {
	case w.effect == identity{}:
		for _, event := range w.waits {
			if t.isUnset(event) {
				t.stopWaitingFor(t.recordOf(event))
			}
		}
		if isSure && w.event != (identity{}) {
			t.waiters.cancelled[w.event] = true
		}
	case o == nil || o.is(displaced|overlapped|unowned):
	case o.kind == calls.Mapping:
		key := mapKey{t.extras.peek(o).mapped.object, o.handle}
		t.closeMapping(key, slices.Index(t.mappings.open[key], w.effect.object))
	case o.references > 0:
	case isSure:
		t.takeBackFree(o)
	default:
		t.waiters.cancelled[w.effect] = true
	}
}

func (t *Table) takeBackFree(block *object) {
	t.revive(block)
	block.released, block.flags = 0, block.flags&^keptByDriver
}

// forgiveSecondFree is told of a free of a block that is gone. If the first free may have been cancelled, it was.
func (t *Table) forgiveSecondFree(r ref, block *object) {
	if id := (identity{r, block.born}); block.kind.Family() == calls.SVM && t.waiters.cancelled[id] {
		delete(t.waiters.cancelled, id)
		t.takeBackFree(block)
	}
}
