package tracker_test

import (
	"slices"
	"testing"

	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/calls"
	"cltrace/internal/trace/record"
)

var (
	made     = snapshot.CallSiteOf(1, createBuffer)
	released = snapshot.CallSiteOf(2, releaseBuffer)
	retained = snapshot.CallSiteOf(3, retainBuffer)
)

// expect checks the number of leaked objects and the errors.
func (p *program) expect(leaked uint64, faults ...snapshot.Fault) {
	p.Helper()
	s := p.table.Snapshot(0)
	var count uint64
	var found []snapshot.Fault
	for _, leak := range s.Leaks {
		count += leak.Count
	}
	for _, e := range s.Errors {
		found = append(found, slices.Repeat([]snapshot.Fault{e.Fault}, int(e.Count))...)
	}
	if count != leaked || !slices.Equal(found, faults) {
		p.Errorf("%d leaked with faults %v; want %d with %v", count, found, leaked, faults)
	}
}

func TestDeathInsideARetain(t *testing.T) {
	p := newProgram(t)
	p.create(8, made, 0, 64)
	p.count(record.TypeRetain, 8, retained)
	p.table.Unreturned(8)
	p.expect(1)

	p = newProgram(t)
	p.cycle(8)
	p.count(record.TypeRetain, 8, retained)
	p.reload()
	p.table.Unreturned(8)
	p.table.Unreturned(16)
	p.expect(0, snapshot.RetainAfterRelease)
}

func TestOverReleasesRefusedOnTwoThreadsAreNoLeak(t *testing.T) {
	p := newProgram(t)
	p.cycle(8)
	for _, what := range []record.Type{record.TypeRelease, record.TypeRelease, record.TypeRefused, record.TypeRefused} {
		p.count(what, 8, released)
	}
	p.expect(0, snapshot.OverRelease, snapshot.OverRelease)
}

func TestSecondDefaultQueueIsARetain(t *testing.T) {
	p := newProgram(t)
	for range 2 {
		p.write(record.TypeCreate, 8, site(at(1, "clCreateCommandQueueWithProperties")), 0, 0,
			uint64(record.CreationShared)<<32, 0)
	}
	if count, _ := p.table.Count(8); count != 2 || p.table.Snapshot(0).Replaced != 0 {
		t.Errorf("the queue has %d references", count)
	}
}

func TestCloneHoldsTheProgramAndNotTheKernel(t *testing.T) {
	p := newProgram(t)
	p.create(8, at(1, "clCreateProgramWithSource"), 0, 0)
	p.create(16, at(1, "clCreateKernel"), 8, 0)
	p.create(24, at(1, "clCloneKernel"), 16, 0)
	p.count(record.TypeRelease, 16, at(1, "clReleaseKernel"))
	p.count(record.TypeRelease, 8, at(1, "clReleaseProgram"))
	if s := p.table.Snapshot(0); len(s.Held) != 1 || s.Sites[s.Held[0].Site].Kind != calls.Program {
		t.Errorf("held: %+v", s.Held)
	}
}

func TestRootDevicesAreNeverErrors(t *testing.T) {
	p := newProgram(t)
	p.count(record.TypeRetain, 8, at(1, "clRetainDevice"))
	for range 3 {
		p.count(record.TypeRelease, 8, at(1, "clReleaseDevice"))
	}
	p.expect(0)
	if p.table.Snapshot(0).Unseen[calls.Device] != 0 {
		t.Error("a root device counts as unseen")
	}
}

func TestSnapshotSinceAPosition(t *testing.T) {
	p := newProgram(t)
	p.create(8, made, 0, 1)
	since := p.position
	p.create(16, made, 0, 2)
	if leaks := p.table.Snapshot(since).Leaks; len(leaks) != 1 || leaks[0].Count != 1 || leaks[0].Bytes != 2 {
		t.Errorf("leaks: %+v", leaks)
	}
}

func TestHistoryCountsEachCallSite(t *testing.T) {
	const callSites = 40
	p := newProgram(t)
	p.create(8, made, 0, 64)
	for round := range 3 {
		for stack := range uint32(callSites) {
			p.count(record.TypeRetain, 8, snapshot.CallSiteOf(stack, retainBuffer))
			if round > 0 {
				p.count(record.TypeRelease, 8, released)
			}
		}
		p.reload()
	}
	history := p.table.Snapshot(0).Leaks[0].History
	if len(history) != callSites+1 {
		t.Fatalf("%d steps", len(history))
	}
	for _, step := range history {
		if want := map[bool]uint64{false: 3, true: 2 * callSites}[step.IsRelease()]; step.Count != want {
			t.Errorf("%+v; want a count of %d", step, want)
		}
	}
}

func TestRecordsThatNoShimWritesAreRefused(t *testing.T) {
	for name, r := range map[string]record.Record{
		"no type":         record.New(0, 0, 1, 2),
		"a later type":    record.New(0, 200, 1, 2),
		"too few fields":  record.New(0, record.TypeCreate, 8, site(made)),
		"a later call":    record.New(0, record.TypeRelease, 8, 4000<<32),
		"too high a site": record.New(0, record.TypeCreate, 8, site(made)|record.MaxID, 0, 0, 0, 0),
		"makes nothing":   record.New(0, record.TypeCreate, 8, site(at(1, "clFinish")), 0, 0, 0, 0),
	} {
		if newProgram(t).table.Apply(0, r) {
			t.Errorf("%s: accepted", name)
		}
	}
}
