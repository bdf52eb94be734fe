package pending

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/wire"
)

// node is a command as the OpenCL specification has it, with every edge spelled out and nothing ever forgotten.
type node struct {
	Command
	before []*node
	known  bool
}

func (n *node) learn() {
	if !n.known {
		n.known = true
		n.learnPredecessors()
	}
}

func (n *node) learnPredecessors() {
	for _, other := range n.before {
		other.learn()
	}
}

const (
	queueCount  = 4 // the even ones are out of order
	eventCount  = 12
	blockCount  = 6
	blockBytes  = 64
	objectCount = 3
)

// trial does the same to a Model and to a graph of nodes.
type trial struct {
	*testing.T
	random *rand.Rand
	model  *Model
	nodes  []*node
	events map[uint64]*node
	users  map[uint64][]*node // by the address of a block, or the handle of an object
	faults int
}

func (t *trial) pick(count int) uint64 { return 1 + uint64(t.random.IntN(count)) }
func (t *trial) block() uint64         { return t.pick(blockCount) * blockBytes }

func (t *trial) enqueue() {
	n := &node{Command: Command{
		Position: uint64(len(t.nodes) + 1), Queue: t.pick(queueCount), Blocking: t.random.IntN(12) == 0,
	}}
	n.Unordered = n.Queue%2 == 0
	switch t.random.IntN(8) {
	case 0:
		n.Order = Marker
	case 1:
		n.Order = Barrier
	case 2, 3:
		block := t.block()
		n.Transfers = []Transfer{{Start: block + uint64(t.random.IntN(2))*(blockBytes-1), Bytes: 1}}
		t.users[block] = append(t.users[block], n)
	case 4:
		n.Objects = []uint64{t.pick(objectCount)}
		t.users[n.Objects[0]] = append(t.users[n.Objects[0]], n)
	}
	for range t.random.IntN(3) {
		if event := t.pick(eventCount); t.events[event] != nil {
			n.Waits, n.before = append(n.Waits, event), append(n.before, t.events[event])
		}
	}
	waitsForAll := !n.Unordered || n.Order != Plain && len(n.Waits) == 0
	for _, other := range t.nodes {
		if other.Queue == n.Queue && (waitsForAll || other.Order == Barrier) {
			n.before = append(n.before, other)
		}
	}
	if t.random.IntN(2) == 0 {
		n.Event = t.pick(eventCount) // as drivers do, this reuses addresses
		t.events[n.Event] = n
	}
	t.nodes = append(t.nodes, n)
	t.model.Enqueue(&n.Command)
	if n.Blocking {
		n.learn()
	}
}

func (t *trial) expect(what string, key uint64, got bool) {
	if want := slices.ContainsFunc(t.users[key], func(n *node) bool { return !n.known }); got != want {
		t.Fatalf("after %d commands, the free of %s %d is an error: %v, want %v", len(t.nodes), what, key, got, want)
	}
	t.faults += int(wire.Bit(got))
	delete(t.users, key)
}

func (t *trial) step() {
	event, object := t.pick(eventCount), t.pick(objectCount)
	switch choice := t.random.IntN(40); {
	case choice < 24:
		t.enqueue()
	case choice < 26:
		queue := t.pick(queueCount)
		t.model.Finished(queue)
		for _, n := range t.nodes {
			if n.Queue == queue {
				n.learn()
			}
		}
	case choice < 30 && t.events[event] != nil:
		t.model.Completed(event)
		t.events[event].learn()
	case choice < 32 && t.events[event] != nil:
		t.model.Started(event)
		t.events[event].learnPredecessors()
	case choice == 32:
		t.model.Destroyed(object)
		for _, n := range t.users[object] {
			n.learn()
		}
	case choice == 33:
		t.expect("object", object, len(t.model.BlockFreed(object, 1, 1)) > 0)
		t.model.Released(object)
		t.model.Watch(Object{Handle: object})
	case choice == 34:
		t.model = reloaded(t.T, t.model)
	default:
		block := t.block()
		t.expect("block", block, len(t.model.HostFreed(block, blockBytes, 1)) > 0)
	}
}

func reloaded(t *testing.T, m *Model) *Model {
	var stored bytes.Buffer
	w := wire.NewWriter(&stored)
	m.Checkpoint(snapshot.Codec{Codec: w})
	if err := w.Flush(); err != nil {
		t.Fatal(err)
	}
	in, again := wire.NewReader(stored.Bytes()), New()
	if again.Checkpoint(snapshot.Codec{Codec: in, Sites: 1}); in.Err() != nil {
		t.Fatalf("the model refused its own checkpoint: %v", in.Err())
	}
	return again
}

func TestAgreesWithTheWholeGraph(t *testing.T) {
	faults := 0
	for seed := range uint64(300) {
		trial := &trial{
			T: t, random: rand.New(rand.NewPCG(seed, 1)), model: New(),
			events: map[uint64]*node{}, users: map[uint64][]*node{},
		}
		for handle := range uint64(objectCount) {
			trial.model.Watch(Object{Handle: handle + 1})
		}
		for range 300 {
			trial.step()
		}
		faults += trial.faults

		m := trial.model
		for queue := range uint64(queueCount) {
			m.Finished(queue + 1)
		}
		if left := len(m.since(0)) + len(m.queues) + len(m.events) + m.byAddress.Len() + m.weight + m.busy; left != 0 {
			t.Fatalf("seed %d: with every queue finished, the model keeps %+v", seed, m)
		}
	}
	if faults < 1000 {
		t.Errorf("only %d frees were errors, so the trials prove little", faults)
	}
}

func TestIsBoundedWithNoWait(t *testing.T) {
	m := New()
	m.Watch(Object{Handle: 1})
	const count = 3 * maxWeight
	for i := uint64(1); i <= count; i++ {
		m.Enqueue(&Command{
			Command: snapshot.Command{Unordered: true}, Position: i, Queue: i % 3, Event: i, Waits: []uint64{i - 7},
			Objects: []uint64{1}, Transfers: []Transfer{{Start: 16 * i, Bytes: 8, IsTarget: true}},
		})
	}
	sizes := []int{len(m.since(0)), len(m.events), m.byAddress.Len(), len(m.objects[1].users) / 4, len(m.unsteady.ranges)}
	if slices.Max(sizes) > maxWeight {
		t.Errorf("the model has grown to %v", sizes)
	}
	if len(m.HostFreed(16, 8, 1)) != 0 || len(m.HostFreed(16*count, 8, 1)) != 1 {
		t.Error("the oldest command must be forgotten, and the newest not")
	}
}

func TestKeepsNoCommandThatProvesNothing(t *testing.T) {
	m := New()
	for i := uint64(1); i < 100; i++ {
		m.Enqueue(&Command{Position: i, Queue: 1, Event: i, Objects: []uint64{7}})
	}
	if len(m.since(0)) > 0 {
		t.Errorf("it keeps %d commands, and none has memory", len(m.since(0)))
	}
}

func TestABlockIsNotBlamedForAnEarlierOneAtItsAddress(t *testing.T) {
	const buffer, block = 1, 0x1000
	for _, isHandedOver := range []bool{false, true} {
		m := New()
		m.Watch(Object{Handle: buffer, Host: block + 8, Bytes: 8, IsInBlock: true})
		m.Enqueue(&Command{Position: 1, Queue: 1, Objects: []uint64{buffer}})
		m.Released(buffer)
		if isHandedOver {
			m.BlockHandedOver(block, blockBytes)
		}
		if errors := reloaded(t, m).BlockFreed(block, blockBytes, 1); (len(errors) == 0) != isHandedOver {
			t.Errorf("handed over: %v; the errors are %+v", isHandedOver, errors)
		}
	}
}

func TestAReallocInPlaceRestoresOnlyWhatItTook(t *testing.T) {
	const old, later, block = 1, 2, 0x1000
	m := New()
	for _, handle := range []uint64{old, later} {
		m.Watch(Object{Handle: handle, Host: block, Bytes: 8})
		m.HostFreed(block, blockBytes, 1)
		m = reloaded(t, m)
	}
	m.HostStayed(block, blockBytes)
	for handle, want := range map[uint64]bool{old: true, later: false} {
		if _, isWrong := m.Use(handle, 1); isWrong != want {
			t.Errorf("the use of object %d is wrong: %v", handle, isWrong)
		}
	}
	if m.Released(old); m.HasDangling() {
		t.Error("an object that has its memory counts as dangling")
	}
}
