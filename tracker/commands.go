package tracker

import (
	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/calls"
	"cltrace/internal/trace/record"
)

// pileWorthNoting is how many commands with no wait between them make a pile-up.
const pileWorthNoting = 2000

// pile is a queue's commands since the last wait. Most of them came from `leader`,
// if most came from any one call site: it is found by majority vote.
type pile struct {
	count, votes uint64
	leader       snapshot.CallSite
}

func (p *pile) add(callSite snapshot.CallSite) {
	p.count++
	switch {
	case p.votes == 0:
		p.leader, p.votes = callSite, 1
	case p.leader == callSite:
		p.votes++
	default:
		p.votes--
	}
}

func (t *Table) applyCommand(position uint64, c record.Command) bool {
	callSite, valid := callSiteOf(c.Site)
	if !valid {
		return false
	}
	t.tick(c.When)
	t.timeline.Command()
	t.observed.lastCommand = position
	var name uint32
	if c.Kernel != 0 {
		t.timeline.Launch()
		if _, kernel := t.search(c.Kernel); kernel != nil && kernel.kind == calls.Kernel {
			name = kernel.detail
		}
	}
	parent, queue := t.existing(c.Queue)
	if queue != nil {
		x := t.extras.of(queue)
		if b := &x.backlog; c.Kernel != 0 && queue.kind == calls.Queue {
			b.launches, b.launch, b.kernel, b.launchedAt = b.launches+1, callSite, name, position
		}
		pile := &x.pile
		pile.add(callSite)
		if pile.count >= pileWorthNoting && pile.count > t.pileUps[queue.site].Count {
			t.pileUps[queue.site] = snapshot.PileUp{Queue: queue.site, At: pile.leader, Count: pile.count}
		}
	}
	if c.Event == 0 {
		return true
	}
	_, event := t.claim(position, c.Event)
	t.start(event, c.Site, calls.Event, 0, c.When)
	if queue.adopt(event) {
		event.parent = parent
	}
	event.detail = name
	return true
}

// sync ends the pile of a queue, or of an event's queue, and the launches that the wait has covered.
func (t *Table) sync(handle uint64) {
	_, o := t.existing(handle)
	if queue := t.queueOf(o); queue != nil && queue.extra != 0 {
		x := t.extras.of(queue)
		x.pile = pile{}
		if o == queue || o.born >= x.backlog.launchedAt {
			x.backlog.launches = 0
		}
	}
}

// await counts the commands that wait for each user event.
func (t *Table) await(events []uint64, change int32) {
	for _, handle := range events {
		switch _, o := t.find(handle); {
		case o == nil || !o.is(unset):
		case change > 0:
			o.detail++
			t.waiters.isInUse = true
		default:
			t.stopWaitingFor(o)
		}
	}
}

// stopWaitingFor takes back the wait of a command that was refused or cancelled.
func (t *Table) stopWaitingFor(userEvent *object) {
	if userEvent.detail -= min(userEvent.detail, 1); userEvent.detail == 0 {
		t.unstrand(userEvent)
	}
}

func (t *Table) complete(handle uint64) {
	if _, o := t.find(handle); o != nil && o.is(unset) {
		t.unstrand(o)
		t.pending.UserEventSet()
		o.flags &^= unset
		o.detail = 0
	}
}

func strandedAs(o *object) snapshot.Misuse {
	return snapshot.Misuse{Fault: snapshot.StrandedUserEvent, At: o.released, Life: o.life()}
}

func (t *Table) strand(o *object) {
	o.flags |= stranded
	t.countError(strandedAs(o))
}

// unstrand withdraws the error: the program still had a way to reach the event, or nothing waits for it any more.
func (t *Table) unstrand(o *object) {
	if o.is(stranded) {
		o.flags &^= stranded
		decrement(t.errors, strandedAs(o))
	}
}
