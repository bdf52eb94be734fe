package tracker_test

import (
	"testing"

	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/record"
)

// The handles of a program with user events, which owns nothing else that the table knows of.
const (
	firstQueue, otherQueue = 0x100, 0x200
	failing, otherInput    = 0x300, 0x400
	result                 = 0x500
)

func newGatedProgram(t *testing.T) *program {
	p := newProgram(t)
	p.create(failing, at(1, "clCreateUserEvent"), 0, 0)
	p.create(otherInput, at(2, "clCreateUserEvent"), 0, 0)
	return p
}

func (p *program) command(call string, queue, event uint64, waits ...uint64) {
	p.write(record.TypeQueueAwait, append([]uint64{1, queue}, waits...)...)
	p.write(record.TypeEnqueued,
		append([]uint64{queue, site(at(3, call)), event, 0, 0, uint64(len(waits)) << record.TagShift}, waits...)...)
}

func (p *program) marker(queue, event uint64, waits ...uint64) {
	p.command("clEnqueueMarkerWithWaitList", queue, event, waits...)
}

func (p *program) enqueueFree(queue uint64, waits ...uint64) {
	p.allocate(aBlock, 8)
	p.count(record.TypeRelease, aBlock, at(3, "clEnqueueSVMFree"))
	p.command("clEnqueueSVMFree", queue, 0, waits...)
	p.write(record.TypeCancellable, append([]uint64{queue, site(at(3, "clEnqueueSVMFree")), 0, aBlock}, waits...)...)
}

func (p *program) fail(event uint64) {
	p.reload()
	p.write(record.TypeCancel, event)
	p.write(record.TypeComplete, event)
	p.reload()
}

func (p *program) releaseEvent(event uint64) {
	p.count(record.TypeRelease, event, at(4, "clReleaseEvent"))
}

func TestACancelledCommandStrandsNothing(t *testing.T) {
	for name, c := range map[string]struct {
		play   func(p *program)
		faults []snapshot.Fault
	}{
		"in its wait list":    {func(p *program) { p.marker(firstQueue, 0, otherInput, failing) }, nil},
		"later in its queue":  {func(p *program) { p.marker(firstQueue, 0, otherInput) }, nil},
		"through its event":   {func(p *program) { p.marker(otherQueue, 0, otherInput, result) }, nil},
		"after it has failed": {func(p *program) { p.fail(failing); p.marker(otherQueue, 0, otherInput, result) }, nil},
		"released first": {func(p *program) {
			p.marker(firstQueue, 0, otherInput, failing)
			p.count(record.TypeRelease, otherInput, at(4, "clReleaseEvent"))
		}, nil},
		"but another command does": {func(p *program) {
			p.marker(firstQueue, 0, otherInput, failing)
			p.marker(otherQueue, 0, otherInput)
		}, []snapshot.Fault{snapshot.StrandedUserEvent}},
	} {
		t.Run(name, func(t *testing.T) {
			p := newGatedProgram(t)
			p.marker(firstQueue, result, failing)
			c.play(p)
			p.fail(failing)
			if count, _ := p.table.Count(otherInput); count > 0 {
				p.releaseEvent(otherInput)
			}
			p.expect(2, c.faults...)
		})
	}
}

func TestACancelledFreeFreesNothing(t *testing.T) {
	for name, c := range map[string]struct {
		queue          uint64
		waits          []uint64
		leaks, mayFree bool
	}{
		"that waits for the user event": {otherQueue, []uint64{failing}, true, true},
		"that waits for a command":      {otherQueue, []uint64{result}, true, true},
		"later in the queue":            {firstQueue, nil, false, true},
		"but one elsewhere does":        {otherQueue, []uint64{otherInput}, false, false},
	} {
		t.Run(name, func(t *testing.T) {
			p := newGatedProgram(t)
			p.marker(firstQueue, result, failing)
			p.enqueueFree(c.queue, c.waits...)
			p.fail(failing)
			if count, _ := p.table.Count(aBlock); (count == 1) != c.leaks {
				t.Errorf("the block has %d references", count)
			}
			if c.mayFree {
				p.free(aBlock)
				p.expect(3)
			}
			p.free(aBlock)
			p.expect(3, snapshot.OverRelease)
		})
	}
}

func TestACancelledMapOpensNothing(t *testing.T) {
	p := newGatedProgram(t)
	mapping := site(at(3, "clEnqueueMapBuffer"))
	for _, input := range []uint64{otherInput, failing} {
		p.command("clEnqueueMapBuffer", input, 0, input)
		p.write(record.TypeMap, aBuffer, mapping, aBlock, input, 0)
		p.write(record.TypeCancellable, input, mapping, aBuffer, aBlock, input)
	}
	p.expect(4)
	p.fail(failing)
	p.expect(3)
}

func TestMemoryDoesNotFollowUserEvents(t *testing.T) {
	p := newGatedProgram(t)
	p.marker(otherQueue, 0, otherInput)
	measure := func() int {
		for i := range 2000 {
			p.marker(firstQueue, result, failing)
			p.enqueueFree(firstQueue, result)
			if i%2 == 0 {
				p.write(record.TypeCancel, failing)
			}
			p.write(record.TypeComplete, failing)
			if count, _ := p.table.Count(aBlock); count > 0 {
				p.free(aBlock)
			}
			p.releaseEvent(result)
			p.releaseEvent(failing)
			p.create(failing, at(1, "clCreateUserEvent"), 0, 0)
		}
		return p.table.Waiters()
	}
	if kept := measure(); kept > 100 {
		t.Errorf("%d commands and events are kept", kept)
	}
}
