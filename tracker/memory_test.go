package tracker_test

import (
	"runtime"
	"testing"

	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/calls"
	"cltrace/internal/trace/record"
)

// deadKept is the number that docs/errors.md states.
const deadKept = 65536

func heap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestOnlyTheNewestDeadRecordsAreKept(t *testing.T) {
	const live, dead = 1 << 40, 2*deadKept + 100
	p := newProgram(t)
	p.create(live, made, 0, 64)
	for handle := range uint64(dead) {
		p.cycle(16 * (handle + 1))
		if handle == deadKept+50 {
			p.reload()
		}
	}
	for handle := range uint64(dead) {
		p.count(record.TypeRelease, 16*(handle+1), released)
	}
	s := p.table.Snapshot(0)
	if len(s.Errors) != 1 || s.Errors[0].Count != deadKept || s.Unseen[calls.Buffer] != dead-deadKept {
		t.Errorf("errors %+v, and %d unseen", s.Errors, s.Unseen[calls.Buffer])
	}
	if _, known := p.table.Count(16 * (dead - deadKept + 1)); !known || len(s.Leaks) != 1 {
		t.Errorf("the oldest record to keep is known: %v; leaks: %+v", known, s.Leaks)
	}
}

// Forgetting reuses slots, to which no living object may still point.
func TestForgettingDisturbsNoLivingObject(t *testing.T) {
	eachSeed(t, 4, func(t *testing.T, seed uint64) {
		p := newPlayer(t, seed)
		for range 500 {
			p.step()
		}
		before := canonical(p.table.Snapshot(0))
		for handle := range uint64(3 * deadKept) {
			p.write(record.TypeUnowned, 1<<32+16*handle)
		}
		p.reload()
		if after := canonical(p.table.Snapshot(0)); len(after) != len(before) {
			t.Fatalf("before:\n%v\nafter:\n%v", before, after)
		}
		p.model.forgetDead()
		for range 500 {
			p.step()
		}
		p.compare()
	})
}

func TestMemoryDoesNotFollowCalls(t *testing.T) {
	const context, queue, rounds = 8, 24, deadKept + 10000
	launch, mapBuffer, releaseEvent := site(at(4, "clEnqueueNDRangeKernel")), site(at(5, "clEnqueueMapBuffer")),
		at(6, "clReleaseEvent")
	for name, work := range map[string]func(p *program, fresh uint64){
		"one address":     func(p *program, _ uint64) { p.cycle(40) },
		"fresh addresses": func(p *program, fresh uint64) { p.cycle(fresh) },
		"retains": func(p *program, _ uint64) {
			p.count(record.TypeRetain, context, retained)
			p.count(record.TypeRelease, context, released)
		},
		"events": func(p *program, fresh uint64) {
			p.write(record.TypeCommand, queue, launch, fresh, 0, 0)
			p.count(record.TypeRelease, fresh, releaseEvent)
		},
		"mappings": func(p *program, fresh uint64) {
			p.write(record.TypeMap, context, mapBuffer, fresh, queue, 0)
			p.write(record.TypeUnmap, context, mapBuffer, fresh)
		},
		"names": func(p *program, fresh uint64) {
			p.create(fresh, made, context, 64)
			p.describe(fresh, record.KeyName, "weights")
			p.count(record.TypeRelease, fresh, released)
		},
		"errors": func(p *program, fresh uint64) {
			p.cycle(fresh)
			p.count(record.TypeRelease, fresh, released)
		},
	} {
		t.Run(name, func(t *testing.T) {
			p, fresh := newProgram(t), uint64(1<<20)
			p.create(context, made, 0, 64)
			p.create(queue, at(1, "clCreateCommandQueue"), 0, 0)
			measure := func(rounds int) (int64, int) {
				for range rounds {
					fresh += 16
					work(p, fresh)
				}
				return heap(), len(p.checkpoint())
			}
			heapBefore, storedBefore := measure(rounds)
			// One byte kept for each call would show in the checkpoint, and four on the heap.
			if heap, stored := measure(4 * rounds); heap > heapBefore+1<<20 || stored > storedBefore+1<<18 {
				t.Errorf("the heap went from %d to %d bytes, and the checkpoint from %d to %d",
					heapBefore, heap, storedBefore, stored)
			}
		})
	}
}

func TestALiveObjectTakesUnder200Bytes(t *testing.T) {
	const objects = 200_000
	before, p := heap(), newProgram(t)
	for handle := range uint64(objects) {
		p.create(16*(handle+1), snapshot.CallSiteOf(uint32(handle%100), createBuffer), 0, 64)
	}
	if each := (heap() - before) / objects; each > 200 {
		t.Errorf("%d bytes each", each)
	}
	p.expect(objects)
}
