package pending

import (
	"maps"
	"slices"

	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/wire"
)

// Encode writes the model into a checkpoint.
func (m *Model) Encode(w *wire.Writer) {
	writeID := func(c *command) { w.Uint(c.storedID()) }
	wire.WriteList(w, m.since(0), func(c *command) {
		event := c.event
		if m.events[event] != c {
			event = 0 // its address has gone to another
		}
		w.Uints(c.id, c.queue.handle, event, bits(c.afterAll, c.queue.barrier == c))
		EncodeCommand(w, c.Command)
		wire.WriteList(w, c.after, writeID)
	})
	memories := slices.Concat(m.byAddress.Values()...)
	for _, mem := range m.objects {
		if mem.start == 0 {
			memories = append(memories, mem)
		}
	}
	w.Uint(uint64(len(memories)))
	for _, mem := range memories {
		w.Uints(mem.start, mem.handle, uint64(mem.life.Site), uint64(mem.freed), uint64(mem.thread),
			mem.source.next.storedID(), mem.source.write.storedID(), mem.source.bytes, mem.source.sum,
			bits(mem.isTransfer, mem.isLocal, mem.isDrivers, mem.isReleased, mem.mappedToWrite))
		wire.WriteList(w, mem.users, writeID)
	}
	w.Uints(m.latest, bits(m.blind, m.unsteady.everything, m.unsteady.mappings), m.unsteady.gates)
	w.Uint(uint64(len(m.unsteady.ranges)))
	for _, a := range m.unsteady.ranges {
		w.Uints(a.start, a.end-a.start)
	}
	wire.WriteList(w, slices.Collect(maps.Keys(m.signals)), w.Uint)
}

func (c *command) storedID() uint64 {
	if c == nil {
		return 0
	}
	return c.id
}

// Decode reads what Encode wrote into a new model. The table has a number of sites.
func (m *Model) Decode(in *wire.Reader, sites int) {
	pending := map[uint64]*command{0: nil}
	readID := func() *command {
		id := in.Uint()
		if c, isPending := pending[id]; isPending {
			return c
		}
		return &command{id: id}
	}
	for n := in.Len(); n > 0 && in.Err() == nil; n-- {
		id, queue, isBarrier := in.Uint(), in.Uint(), false
		c := &command{id: id, event: in.Uint()}
		readBits(in, &c.afterAll, &isBarrier)
		c.Command, c.after = DecodeCommand(in, sites), wire.ReadList(in, readID)
		if id <= m.latest {
			in.Fail("its commands are out of order")
			return
		}
		m.add(c, queue, isBarrier)
		pending[id] = c
	}
	for n := in.Len(); n > 0 && in.Err() == nil; n-- {
		m.decodeMemory(in, sites, readID)
	}
	m.latest = max(m.latest, in.Uint())
	readBits(in, &m.blind, &m.unsteady.everything, &m.unsteady.mappings)
	m.unsteady.gates = in.Uint()
	for range in.Len() {
		m.unsteady.add(in.Uint(), in.Uint())
	}
	for _, handle := range wire.ReadList(in, in.Uint) {
		m.signals[handle] = true
	}
}

func (m *Model) decodeMemory(in *wire.Reader, sites int, readID func() *command) {
	mem := &memory{
		start: in.Uint(), handle: in.Uint(), life: snapshot.Life{Site: uint32(in.Below(uint64(sites) + 1))},
		freed: readCallSite(in), thread: int(in.Uint32()), source: source{readID(), readID(), in.Uint(), in.Uint()},
	}
	readBits(in, &mem.isTransfer, &mem.isLocal, &mem.isDrivers, &mem.isReleased, &mem.mappedToWrite)
	for _, c := range wire.ReadList(in, readID) {
		if c.isPending() {
			m.addUser(mem, c)
		}
	}
	if mem.isTransfer != (mem.life.Site == 0) || mem.isTransfer && len(mem.users) == 0 {
		in.Fail("a piece of memory contradicts itself")
		return
	}
	m.list(mem)
	if mem.freed != 0 && !mem.isReleased {
		m.dangling++
	}
}

// EncodeCommand writes what an error says of a command.
func EncodeCommand(w *wire.Writer, c snapshot.Command) {
	w.Uints(uint64(c.CallSite), uint64(c.QueueSite), bits(c.HasEvent, c.Unordered))
}

// DecodeCommand reads that.
func DecodeCommand(in *wire.Reader, sites int) snapshot.Command {
	c := snapshot.Command{CallSite: readCallSite(in), QueueSite: uint32(in.Below(uint64(sites) + 1))}
	readBits(in, &c.HasEvent, &c.Unordered)
	return c
}

func readCallSite(in *wire.Reader) snapshot.CallSite {
	callSite := snapshot.CallSite(in.Uint32())
	if !callSite.Call().Valid() {
		in.Fail("it names a call that this release does not know")
		return 0
	}
	return callSite
}

func bits(flags ...bool) (word uint64) {
	for i, flag := range flags {
		word |= wire.Bit(flag) << i
	}
	return word
}

func readBits(in *wire.Reader, flags ...*bool) {
	word := in.Below(1 << len(flags))
	for i, flag := range flags {
		*flag = word>>i&1 != 0
	}
}
