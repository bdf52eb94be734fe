package tracker_test

import (
	"reflect"
	"testing"

	"cltrace/internal/table/snapshot"
	"cltrace/internal/table/timeline"
	"cltrace/internal/trace/record"
)

func buffers(count uint64) timeline.Level { return timeline.Level{Count: count, Bytes: 64 * count} }

func TestWhatTestsKeepUntilShutdown(t *testing.T) {
	const fixture, hoarded, freedAtOnce, evicted, sessions = 0x10, 0x20, 0x30, 0x40, 0x50
	p, release := newProgram(t), snapshot.CallSiteOf(2, releaseBuffer)
	p.mark(record.MarkerTest, 0, "a")
	p.mark(record.MarkerSetup, 0, "")
	p.createOn(1, fixture)
	p.mark(record.MarkerBody, 0, "")
	for _, handle := range []uint64{hoarded, freedAtOnce, evicted, sessions} {
		p.createOn(1, handle)
	}
	p.mark(record.MarkerTeardown, 0, "")
	p.count(record.TypeRelease, freedAtOnce, release)
	p.reload()
	p.mark(record.MarkerTest, 0, "b")
	p.mark(record.MarkerBody, 0, "")
	p.count(record.TypeRelease, evicted, release)
	p.mark(record.MarkerTest, 0, "")
	p.count(record.TypeRelease, sessions, release)
	p.reload()
	p.write(record.TypeShutdown, 0)
	p.count(record.TypeRelease, hoarded, release)
	p.reload()

	want := snapshot.Keeping{AtShutdown: true, Tests: 2, Sites: map[uint32]*snapshot.Kept{0: {
		All: buffers(3), InBodies: buffers(2), Unused: buffers(1), Evicted: 1,
		ByTest: snapshot.ScopeCounts{{Test: "a"}: {Count: 3, Bytes: 192}},
	}}}
	if got := p.table.Keeping(); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v with %+v", got, got.Sites[0])
	}
}

func TestWithNoTestsOnlyTheSecondHalfIsKept(t *testing.T) {
	p := newProgram(t)
	for i := range uint64(2000) {
		p.createOn(1, 0x1000+16*i)
		if i == 700 {
			p.reload()
		}
	}
	p.write(record.TypeShutdown, 0)
	p.reload()
	if kept := p.table.Keeping().Sites[0].Unused.Count; kept < 980 || kept > 1000 {
		t.Errorf("%d of 2,000 count", kept)
	}
}
