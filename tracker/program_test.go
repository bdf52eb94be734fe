package tracker_test

import (
	"bytes"
	"testing"

	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/calls"
	"cltrace/internal/trace/record"
	"cltrace/internal/trace/wire"
	"cltrace/tracker"
)

// program writes records into a table, as the shim would.
type program struct {
	testing.TB
	table    *tracker.Table
	position uint64
	written  []uint64 // the records so far, unless it is nil
}

func newProgram(t testing.TB) *program { return &program{TB: t, table: tracker.New()} }

var (
	createBuffer  = calls.Named("clCreateBuffer")
	retainBuffer  = calls.Named("clRetainMemObject")
	releaseBuffer = calls.Named("clReleaseMemObject")
)

func at(stack uint32, call string) snapshot.CallSite {
	return snapshot.CallSiteOf(stack, calls.Named(call))
}

func site(callSite snapshot.CallSite) uint64 {
	return uint64(callSite.Stack()) | uint64(callSite.Call())<<32
}

func (p *program) write(what record.Type, fields ...uint64) {
	r := record.New(p.position, what, fields...)
	if p.table.ApplyAll(p.position, r) != len(r) {
		p.Fatalf("the table refused a record of type %d: %x", what, fields)
	}
	p.position += uint64(len(r))
	if p.written != nil {
		p.written = append(p.written, r...)
	}
}

func (p *program) create(handle uint64, callSite snapshot.CallSite, parent, size uint64) {
	p.write(record.TypeCreate, handle, site(callSite), parent, size, 0, p.position/100)
}

func (p *program) count(what record.Type, handle uint64, callSite snapshot.CallSite) {
	p.write(what, handle, site(callSite))
}

// cycle makes and releases a buffer.
func (p *program) cycle(handle uint64) {
	p.create(handle, snapshot.CallSiteOf(1, createBuffer), 0, 64)
	p.count(record.TypeRelease, handle, snapshot.CallSiteOf(2, releaseBuffer))
}

func (p *program) describe(handle uint64, key record.Key, text string) {
	p.write(record.TypeDetail, append([]uint64{handle, uint64(key), uint64(len(text))}, words(text)...)...)
}

func words(text string) []uint64 {
	tail := make([]uint64, (len(text)+7)/8)
	copy(record.Bytes(tail), text)
	return tail
}

func (p *program) checkpoint() []byte {
	var out bytes.Buffer
	w := wire.NewWriter(&out)
	p.table.Checkpoint(w)
	if err := w.Flush(); err != nil {
		p.Fatal(err)
	}
	return out.Bytes()
}

// reload goes on from a checkpoint, as a later reader would.
func (p *program) reload() {
	in := wire.NewReader(p.checkpoint())
	p.table = tracker.New()
	p.table.Checkpoint(in)
	if in.Err() != nil {
		p.Fatalf("the table refused its own checkpoint at position %d: %v", p.position, in.Err())
	}
}
