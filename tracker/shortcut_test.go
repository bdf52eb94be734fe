package tracker_test

import (
	"testing"

	"cltrace/internal/trace/record"
	"cltrace/tracker"
)

// loop makes the records that have shortcuts, among the player's random ones, which keep spoiling their conditions.
func (p *player) loop(context uint64) {
	handle, sort := p.address(), sorts[p.IntN(len(sorts))]
	if p.oneIn(2) {
		sort = sorts[2+p.IntN(2)]
	}
	for range 1 + p.IntN(4) {
		flags := uint64(p.IntN(4))
		if p.oneIn(20) {
			flags |= uint64(record.CreationShared) << record.TagShift
		}
		route := p.Uint64N(3) << record.RouteShift
		p.write(record.TypeCreate, handle, site(p.callSite(sort.create))|route, context,
			p.Uint64N(100), flags, p.position/100)
		for sort.retain != "" && p.oneIn(4) {
			p.count(record.TypeRetain, handle, p.callSite(sort.retain))
			p.count(record.TypeRelease, handle, p.callSite(sort.release))
		}
		for p.oneIn(4) {
			p.step()
		}
		p.attachSomething(handle)
		if p.oneIn(15) {
			p.write(record.TypeDisown, handle)
		} else {
			p.count(record.TypeRelease, handle, p.callSite(sort.release))
		}
	}
}

func (p *player) attachSomething(handle uint64) {
	const kernel = 1
	set := site(p.callSite("clSetKernelArg"))
	switch p.IntN(16) {
	case 0:
		p.write(record.TypeWatched, handle)
	case 1:
		p.write(record.TypeMap, 0, site(p.callSite("clEnqueueSVMMap")), handle, p.address(), p.position/100)
	case 2:
		p.create(kernel, p.callSite("clCreateKernel"), 0, 0)
		p.write(record.TypeArgument, kernel, set, uint64(record.ValueUnsure)<<record.TagShift, handle)
	case 3:
		p.write(record.TypeArgument, handle, set, uint64(record.ValueUnsure)<<record.TagShift, p.address())
	}
}

func TestShortcutsDoWhatApplyDoes(t *testing.T) {
	eachSeed(t, 60, func(t *testing.T, seed uint64) {
		p, quick, plain := newPlayer(t, seed), tracker.New(), tracker.New()
		context := p.address()
		for round := range 150 {
			start := p.position
			p.written = []uint64{}
			if round == 0 || p.oneIn(8) {
				context = p.address()
				p.create(context, p.callSite("clCreateContext"), 0, 0)
			}
			if p.oneIn(10) {
				p.write(record.TypeScope, uint64(record.MarkerTest), 0, 1, uint64('a'+p.IntN(26)))
			}
			if p.oneIn(10) {
				p.write(record.TypeUnknownCall, ^uint64(0), p.address())
			}
			p.loop(context)

			if taken := quick.ApplyAll(start, p.written); taken != len(p.written) {
				t.Fatalf("the table took %d words of %d", taken, len(p.written))
			}
			for at := 0; at < len(p.written); at += record.Length(p.written[at]) {
				plain.Apply(start+uint64(at), p.written[at:at+record.Length(p.written[at])])
			}
			if !tracker.SameState(quick, plain) {
				t.Fatalf("the tables differ after the records from position %d: %x", start, p.written)
			}
		}
	})
}
