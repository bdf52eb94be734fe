package tracker_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/record"
)

const threadShift = 40

func (p *program) mark(marker record.Marker, thread uint64, name string) {
	fields := []uint64{uint64(marker), thread << threadShift, uint64(len(name))}
	p.write(record.TypeScope, append(fields, words(name)...)...)
}

func (p *program) createOn(thread, handle uint64) {
	p.write(record.TypeCreate, handle, site(snapshot.CallSiteOf(1, createBuffer)), 0, 64, 0, thread<<threadShift)
}

func TestObjectsKeepTheScopeOfTheirCreation(t *testing.T) {
	p := newProgram(t)
	release := snapshot.CallSiteOf(2, releaseBuffer)
	p.createOn(1, 0x10)
	p.mark(record.MarkerTest, 0, "a")
	p.createOn(1, 0x20)
	p.createOn(1, 0x30)
	p.mark(record.MarkerBegin, 2, "request")
	p.mark(record.MarkerBegin, 2, "decode")
	p.createOn(1, 0x40)
	p.reload()
	p.createOn(2, 0x50)
	p.mark(record.MarkerEnd, 2, "")
	p.mark(record.MarkerTest, 0, "b")
	p.createOn(2, 0x60)
	p.mark(record.MarkerEnd, 2, "")
	p.mark(record.MarkerEnd, 2, "") // one too many
	p.count(record.TypeRelease, 0x30, release)
	p.count(record.TypeRelease, 0x30, release)
	p.mark(record.MarkerTest, 0, "")
	p.createOn(2, 0x70)
	p.reload()
	p.mark(record.MarkerTest, 0, "c")
	p.count(record.TypeRelease, 0x30, release)

	s := p.table.Snapshot(0)
	one, two := snapshot.InScope{Count: 1, Bytes: 64}, snapshot.InScope{Count: 2, Bytes: 128}
	made := snapshot.ScopeCounts{
		{Test: "a"}: two, {Test: "a", Own: "request > decode"}: one, {Test: "b", Own: "request"}: one,
	}
	if len(s.Leaks) != 1 || s.Leaks[0].Count != 6 || !maps.Equal(s.Leaks[0].Scopes, made) {
		t.Errorf("the leaks are %+v", s.Leaks)
	}
	called := snapshot.ScopeCounts{{Test: "b"}: {Count: 1}, {Test: "c"}: {Count: 1}}
	if len(s.Errors) != 1 || !maps.Equal(s.Scopes.Errors[s.Errors[0].Misuse], called) {
		t.Errorf("the errors are %+v", s.Scopes.Errors)
	}
	ran := []snapshot.Scope{
		{Test: "a"}, {Test: "a", Own: "request"}, {Test: "a", Own: "request > decode"}, {Test: "b"}, {Test: "c"},
	}
	if !slices.Equal(s.Scopes.Ran, ran) {
		t.Errorf("the scopes that ran are %+v", s.Scopes.Ran)
	}
}

func TestScopesWithNoObjectLeftAreForgotten(t *testing.T) {
	p, want := newProgram(t), snapshot.ScopeCounts{}
	for i := range uint64(50_000) {
		name := fmt.Sprint("request ", i%100)
		p.mark(record.MarkerBegin, i, name)
		if i%10_000 == 7 {
			p.createOn(i, 0x1000+i)
			want.Add(snapshot.Scope{Own: name}, snapshot.InScope{Count: 1, Bytes: 64})
		}
		p.cycle(0x10)
		p.mark(record.MarkerEnd, i, "")
	}
	if got := p.table.Snapshot(0).Leaks[0].Scopes; !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if size := len(p.checkpoint()); size > 100_000 {
		t.Errorf("the checkpoint has %d bytes", size)
	}
}
