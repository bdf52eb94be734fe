// Package pending is what a program knows to be complete, and which memory the other commands still have.
//
// A command is pending until some thread can know that it has ended. What the driver has really done does not count, so
// a fault is found in every run, the lucky ones too. In any doubt the model takes a command for complete: that can
// hide a fault, and never invents one.
package pending

import (
	"cmp"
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
	UnmapsRead   bool     // it ends a mapping to read, and so needs none of its objects' host memory
	Waits        []uint64 // events
	Objects      []uint64 // the handles that it uses. Only those that are watched matter
	Transfers    []Transfer
}

// command is one that is pending, or that something still points to.
type command struct {
	snapshot.Command
	id         uint64 // its position, which gives the order
	queue      *queue // nil once it is complete
	event      uint64
	after      []*command // those that it waits for
	afterAll   bool       // it also waits for all before it in its queue
	has        []*memory
	roomForHas [2]*memory // most commands need no more
}

// isPending is false for nil.
func (c *command) isPending() bool { return c != nil && c.queue != nil }

func (c *command) isComplete() bool { return !c.isPending() }

func byID(a, b *command) int { return cmp.Compare(a.id, b.id) }

// queue is one that has pending commands.
type queue struct {
	handle   uint64
	commands []*command // in order. Some may be complete
	pending  int
	barrier  *command // the latest
}

// countBefore returns how many of its commands have a lower id.
func (q *queue) countBefore(id uint64) int {
	count, _ := slices.BinarySearchFunc(q.commands, id, func(c *command, id uint64) int { return cmp.Compare(c.id, id) })
	return count
}

// Model is the pending commands of one process.
type Model struct {
	queues map[uint64]*queue
	events map[uint64]*command // the pending commands that have one
	latest uint64              // id
	weight int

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
		queues: map[uint64]*queue{}, events: map[uint64]*command{},
		transfers: map[uint64]*memory{}, objects: map[uint64]*memory{}, signals: map[uint64]bool{},
	}
}

// IsIdle reports whether no pending command has memory. A new command then matters only if it has some itself, since
// its end could prove nothing else.
func (m *Model) IsIdle() bool { return m.busy == 0 }

// Enqueue takes in a command. It keeps none of the slices.
func (m *Model) Enqueue(given *Command) {
	hasMemory := len(given.Transfers) > 0 || slices.ContainsFunc(given.Objects, m.matters)
	canProve := given.Blocking || given.Event != 0 || len(given.Waits) > 0 || given.Order == Barrier
	if m.blind || !hasMemory && (m.IsIdle() || !canProve) {
		return
	}
	c := &command{Command: given.Command, id: max(given.Position, m.latest+1), event: given.Event}
	c.afterAll = !given.Unordered || given.Order != Plain && len(given.Waits) == 0
	for _, event := range given.Waits {
		if other := m.events[event]; other != nil {
			c.after = append(c.after, other)
		}
	}
	if q := m.queues[given.Queue]; q != nil && !c.afterAll && q.barrier.isPending() {
		c.after = append(c.after, q.barrier)
	}
	m.add(c, given.Queue, given.Order == Barrier)
	m.giveMemory(c, given)
	if given.Blocking {
		m.complete(c)
	}
	for m.weight > maxWeight {
		m.forgetOlderHalf()
	}
}

func (m *Model) add(c *command, handle uint64, isBarrier bool) {
	q := m.queues[handle]
	if q == nil {
		q = &queue{handle: handle}
		m.queues[handle] = q
	}
	c.queue, c.has = q, c.roomForHas[:0]
	q.commands = append(q.commands, c)
	q.pending++
	if isBarrier {
		q.barrier = c
	}
	if c.event != 0 {
		m.events[c.event] = c
	}
	m.latest = c.id
	m.weight += 1 + len(c.after)
}

// complete ends commands, and all that they waited for. Any may be nil, or complete already.
func (m *Model) complete(commands ...*command) {
	for todo := slices.Clone(commands); len(todo) > 0; {
		c := todo[len(todo)-1]
		if todo = todo[:len(todo)-1]; c.isPending() {
			todo = c.takePredecessors(todo)
			m.remove(c)
		}
	}
}

// takePredecessors appends the commands that one waits for, which the caller must then complete.
func (c *command) takePredecessors(list []*command) []*command {
	if q := c.queue; c.afterAll {
		before := q.countBefore(c.id)
		list, q.commands = append(list, q.commands[:before]...), q.commands[before:]
	}
	return append(list, c.after...)
}

func (m *Model) remove(c *command) {
	q, had := c.queue, c.has
	m.weight -= 1 + len(c.after)
	c.queue, c.after, c.has = nil, nil, nil
	if c.event != 0 && m.events[c.event] == c {
		delete(m.events, c.event)
	}
	if q.pending--; q.pending == 0 {
		delete(m.queues, q.handle)
	} else if len(q.commands) > 2*q.pending {
		q.commands = slices.DeleteFunc(q.commands, (*command).isComplete)
	}
	for _, mem := range had {
		m.settle(mem)
	}
	clear(c.roomForHas[:])
}

// since returns the pending commands from an id on, in order.
func (m *Model) since(id uint64) (list []*command) {
	for _, q := range m.queues {
		list = append(list, q.commands[q.countBefore(id):]...)
	}
	list = slices.DeleteFunc(list, (*command).isComplete)
	slices.SortFunc(list, byID)
	return list
}

func (m *Model) forgetOlderHalf() {
	all := m.since(0)
	m.complete(all[:(len(all)+1)/2]...)
}

// Finished says that all the commands of a queue are known to be complete.
func (m *Model) Finished(queue uint64) {
	if q := m.queues[queue]; q != nil {
		m.complete(q.commands...)
	}
}

// Completed says that of an event's command.
func (m *Model) Completed(event uint64) { m.complete(m.events[event]) }

// Started says that an event's command is known to be running.
func (m *Model) Started(event uint64) {
	if c := m.events[event]; c != nil {
		m.complete(c.takePredecessors(nil)...)
	}
}

// AssumeKnown says that the program has a way to follow its commands, or to hold them back, that we can't see. All so
// far count as complete, and from now on a source may change for a reason that we don't know.
func (m *Model) AssumeKnown() {
	m.unsteady.everything = true
	m.complete(m.since(0)...)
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
