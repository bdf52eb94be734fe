// Package pending is what a program knows to be complete, and which memory the other commands still have.
//
// A command is pending until some thread can know that it has ended. What the driver has really done does not count, so
// a fault is found in every run, the lucky ones too. In any doubt the model takes a command for complete: that can
// hide a fault, and never invents one.
package pending

import (
	"slices"

	"github.com/tidwall/btree"

	"cltrace/internal/table/snapshot"
)

// maxWeight bounds the pending commands and their dependencies, for a program that never waits.
const maxWeight = 1 << 16

// Order is how a command in an out-of-order queue relates to the others.
type Order uint8

// The orders.
const (
	Plain   Order = iota // it waits for its wait list, and for the last barrier
	Marker               // with no wait list, it waits for all earlier commands
	Barrier              // a marker for which all later commands wait
)

// Command is what the driver has been given.
type Command struct {
	snapshot.Command
	Position     uint64 // of its record
	Queue, Event uint64 // the event is 0 if the program asked for none
	Thread       int
	Order        Order
	Blocking     bool
	Waits        []uint64 // events
	Objects      []uint64 // the handles that it uses. Only those that are watched matter
	Transfers    []Transfer
}

// command is a pending one. Its id is its position, and a command that is not in Model.commands is complete.
type command struct {
	snapshot.Command
	queue, event uint64
	after        []uint64 // the ids of the commands that it waits for
	afterAll     bool     // it also waits for all before it in its queue
	has          []*memory
}

// queue is one that has pending commands.
type queue struct {
	ids     []uint64 // in order. Some may be complete
	pending int
	barrier uint64 // the id of the latest
}

// Model is the pending commands of one process.
type Model struct {
	commands map[uint64]*command
	queues   map[uint64]*queue
	events   map[uint64]uint64 // the id of each pending command that has an event
	latest   uint64            // id
	weight   int

	transfers map[uint64]*memory           // by start
	objects   map[uint64]*memory           // by handle
	byAddress btree.Map[uint64, []*memory] // by start
	busy      int                          // the memories that a pending command has
	dangling  int                          // the living objects whose memory has been freed

	unsteady unsteady
	signals  map[uint64]bool
	blind    bool
}

// New returns a model with no commands.
func New() *Model {
	return &Model{
		commands: map[uint64]*command{}, queues: map[uint64]*queue{}, events: map[uint64]uint64{},
		transfers: map[uint64]*memory{}, objects: map[uint64]*memory{}, signals: map[uint64]bool{},
	}
}

// IsIdle reports whether no pending command has memory. A new command then matters only if it has some itself, since
// its end could prove nothing else.
func (m *Model) IsIdle() bool { return m.busy == 0 }

// Enqueue takes in a command. It keeps none of the slices.
func (m *Model) Enqueue(given *Command) {
	hasMemory := len(given.Transfers) > 0 || slices.ContainsFunc(given.Objects, m.isWatched)
	canProve := given.Blocking || given.Event != 0 || len(given.Waits) > 0 || given.Order == Barrier
	if m.blind || !hasMemory && (m.IsIdle() || !canProve) {
		return
	}
	id := max(given.Position, m.latest+1)
	c := &command{Command: given.Command, queue: given.Queue, event: given.Event}
	c.afterAll = !given.Unordered || given.Order != Plain && len(given.Waits) == 0
	for _, event := range given.Waits {
		if other := m.events[event]; other != 0 {
			c.after = append(c.after, other)
		}
	}
	if q := m.queues[c.queue]; q != nil && !c.afterAll && m.isPending(q.barrier) {
		c.after = append(c.after, q.barrier)
	}
	m.add(id, c, given.Order == Barrier)
	m.giveMemory(id, c, given)
	if given.Blocking {
		m.complete([]uint64{id})
	}
	for m.weight > maxWeight {
		m.forgetOlderHalf()
	}
}

func (m *Model) add(id uint64, c *command, isBarrier bool) {
	q := m.queues[c.queue]
	if q == nil {
		q = new(queue)
		m.queues[c.queue] = q
	}
	q.ids = append(q.ids, id)
	q.pending++
	if isBarrier {
		q.barrier = id
	}
	if c.event != 0 {
		m.events[c.event] = id
	}
	m.commands[id], m.latest = c, id
	m.weight += 1 + len(c.after)
}

func (m *Model) isPending(id uint64) bool { return m.commands[id] != nil }

// complete ends commands, and all that they waited for. It uses up the slice.
func (m *Model) complete(ids []uint64) {
	for len(ids) > 0 {
		id := ids[len(ids)-1]
		ids = ids[:len(ids)-1]
		if c := m.commands[id]; c != nil {
			ids = m.takePredecessors(ids, id, c)
			m.remove(id, c)
		}
	}
}

// takePredecessors appends the commands that one waits for, which the caller must then complete.
func (m *Model) takePredecessors(ids []uint64, id uint64, c *command) []uint64 {
	if c.afterAll {
		q := m.queues[c.queue]
		before, _ := slices.BinarySearch(q.ids, id)
		ids, q.ids = append(ids, q.ids[:before]...), q.ids[before:]
	}
	return append(ids, c.after...)
}

func (m *Model) remove(id uint64, c *command) {
	delete(m.commands, id)
	m.weight -= 1 + len(c.after)
	if c.event != 0 && m.events[c.event] == id {
		delete(m.events, c.event)
	}
	q := m.queues[c.queue]
	if q.pending--; q.pending == 0 {
		delete(m.queues, c.queue)
	} else if len(q.ids) > 2*q.pending {
		q.ids = slices.DeleteFunc(q.ids, func(id uint64) bool { return !m.isPending(id) })
	}
	for _, had := range c.has {
		m.settle(had)
	}
}

// between returns the ids in all queues that are at least from, and below until.
func (m *Model) between(from, until uint64) (ids []uint64) {
	for _, q := range m.queues {
		first, _ := slices.BinarySearch(q.ids, from)
		end, _ := slices.BinarySearch(q.ids, until)
		ids = append(ids, q.ids[first:max(first, end)]...)
	}
	return ids
}

func (m *Model) forgetOlderHalf() {
	oldest := m.latest
	for id := range m.commands {
		oldest = min(oldest, id)
	}
	m.complete(m.between(0, oldest+(m.latest-oldest)/2+1))
}

// Finished says that all the commands of a queue are known to be complete.
func (m *Model) Finished(queue uint64) {
	if q := m.queues[queue]; q != nil {
		m.complete(slices.Clone(q.ids))
	}
}

// Completed says that of an event's command.
func (m *Model) Completed(event uint64) {
	if id := m.events[event]; id != 0 {
		m.complete([]uint64{id})
	}
}

// Started says that an event's command is known to be running.
func (m *Model) Started(event uint64) {
	if id := m.events[event]; id != 0 {
		m.complete(m.takePredecessors(nil, id, m.commands[id]))
	}
}

// AssumeKnown says that the program has a way to follow its commands, or to hold them back, that we can't see. All so
// far count as complete, and from now on a source may change for a reason that we don't know.
func (m *Model) AssumeKnown() {
	m.unsteady.everything = true
	m.complete(m.between(0, m.latest+1))
}

// GoBlind is AssumeKnown for all later commands too.
func (m *Model) GoBlind() {
	m.blind = true
	m.AssumeKnown()
}

// AddSignal says that kernels can talk to the host through some memory, until its handle is released.
func (m *Model) AddSignal(handle uint64) { m.signals[handle] = true }

// HasSignals reports whether there is such memory.
func (m *Model) HasSignals() bool { return len(m.signals) > 0 }
