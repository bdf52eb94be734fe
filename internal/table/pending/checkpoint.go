package pending

import (
	"slices"

	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/wire"
)

// Checkpoint writes the model, or reads into a new one.
func (m *Model) Checkpoint(codec snapshot.Codec) {
	c := checkpoint{codec, m, map[uint64]*command{0: nil}}
	commands := m.since(0)
	wire.List(c.Codec.Codec, &commands, c.command)

	memories := slices.Concat(m.byAddress.Values()...)
	for _, mem := range m.objects {
		if mem.start == 0 {
			memories = append(memories, mem)
		}
	}
	wire.Items(codec.Codec, memories, func(mem **memory) { c.memory(wire.Target(mem)) }, m.restore)

	lastCommand := m.latest
	codec.Uints(&m.latest)
	codec.Check(m.latest >= lastCommand, "its commands are out of order")
	codec.Bits(&m.blind, &m.unsteady.everything, &m.unsteady.mappings)
	codec.Uints(&m.unsteady.gates)
	type piece struct{ start, bytes uint64 }
	var pieces []piece
	for _, a := range m.unsteady.ranges {
		pieces = append(pieces, piece{a.start, a.end - a.start})
	}
	wire.Items(codec.Codec, pieces, func(p *piece) { codec.Uints(&p.start, &p.bytes) },
		func(p piece) { m.unsteady.add(p.start, p.bytes) })
	wire.Set(codec.Codec, &m.signals, func(handle *uint64) { codec.Uints(handle) })
}

type checkpoint struct {
	snapshot.Codec
	model *Model
	read  map[uint64]*command // by id
}

func (c checkpoint) command(pointer **command) {
	one := wire.Target(pointer)
	var queue, event uint64
	var isBarrier bool
	if one.isPending() {
		queue, isBarrier = one.queue.handle, one.queue.barrier == one
	}
	if c.model.events[one.event] == one { // or else its address has gone to another
		event = one.event
	}
	c.Uints(&one.id, &queue, &event)
	c.Bits(&one.afterAll, &isBarrier)
	c.Command(&one.Command)
	wire.List(c.Codec.Codec, &one.after, c.reference)
	if c.Reads() && c.Check(one.id > c.model.latest, "its commands are out of order") {
		one.event, c.read[one.id] = event, one
		c.model.add(one, queue, isBarrier)
	}
}

// reference codes a pointer to a command as its id. One that has not been read before is complete.
func (c checkpoint) reference(pointer **command) {
	var id uint64
	if *pointer != nil {
		id = (*pointer).id
	}
	if c.Uints(&id); c.Reads() {
		var isKnown bool
		if *pointer, isKnown = c.read[id]; !isKnown {
			*pointer = &command{id: id}
		}
	}
}

func (c checkpoint) memory(mem *memory) {
	c.Uints(&mem.start, &mem.handle)
	c.OptionalSite(&mem.life.Site)
	c.CallSite(&mem.freed)
	wire.Below(c.Codec.Codec, &mem.thread, 1<<32)
	c.reference(&mem.source.next)
	c.reference(&mem.source.write)
	c.Uints(&mem.source.bytes, &mem.source.sum)
	c.Bits(&mem.isTransfer, &mem.isLocal, &mem.isDrivers, &mem.isReleased)
	wire.List(c.Codec.Codec, &mem.users, c.reference)
	isUsed := slices.ContainsFunc(mem.users, (*command).isPending)
	c.Check(mem.isTransfer == (mem.life.Site == 0) && (isUsed || !mem.isTransfer), "a piece of memory contradicts itself")
}

// restore links a memory that has been read to the model and to its users.
func (m *Model) restore(mem *memory) {
	users := slices.DeleteFunc(mem.users, (*command).isComplete)
	mem.users = nil
	for _, c := range users {
		m.addUser(mem, c)
	}
	m.list(mem)
	if mem.freed != 0 && !mem.isReleased {
		m.dangling++
	}
}
