package tracker_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/calls"
	"cltrace/internal/trace/record"
)

var sorts = []struct{ create, retain, release string }{
	{"clCreateContext", "clRetainContext", "clReleaseContext"},
	{"clCreateCommandQueue", "clRetainCommandQueue", "clReleaseCommandQueue"},
	{"clCreateBuffer", "clRetainMemObject", "clReleaseMemObject"},
	{"clCreateImage", "clRetainMemObject", "clReleaseMemObject"},
	{"clCreateKernel", "clRetainKernel", "clReleaseKernel"},
	{"clCreateUserEvent", "clRetainEvent", "clReleaseEvent"},
	{"clSVMAlloc", "", "clSVMFree"},
}

// player makes random calls, right and wrong, on a table and on the model. Its few
// addresses are reused all the time.
type player struct {
	*program
	*rand.Rand
	model     *model
	addresses int
}

const addressGap = 4096

func newPlayer(t testing.TB, seed uint64) *player {
	random := rand.New(rand.NewPCG(seed, 0))
	return &player{newProgram(t), random, newModel(), 4 + random.IntN(40)}
}

func (p *player) oneIn(n int) bool { return p.IntN(n) == 0 }

func (p *player) address() uint64 { return uint64(1+p.IntN(p.addresses)) * addressGap }

// freeAddress is now and then one in use, as after a release that went unseen.
func (p *player) freeAddress() uint64 {
	handle := p.address()
	for tries := 0; tries < 5 && p.model.existing(handle) != nil; tries++ {
		handle = p.address()
	}
	return handle
}

func (p *player) callSite(call string) snapshot.CallSite { return at(1+p.Uint32N(3), call) }

// sortFor is usually the sort of the object at an address.
func (p *player) sortFor(handle uint64) int {
	if t := p.model.byHandle[handle]; t != nil && !t.unowned && !p.oneIn(10) {
		for i, sort := range sorts {
			if familyOf(at(0, sort.release)) == t.kind.Family() {
				return i
			}
		}
	}
	return p.IntN(len(sorts))
}

func (p *player) step() {
	handle, refused := p.address(), p.oneIn(6)
	switch choice := p.IntN(130); {
	case choice >= 100:
		p.useSomething(handle)
	case choice < 20:
		p.makeObject()
	case choice < 25:
		event, callSite := p.freeAddress(), p.callSite("clEnqueueNDRangeKernel")
		p.write(record.TypeCommand, handle, site(callSite), event, p.address(), p.position/100)
		p.model.create(event, origin{callSite, calls.Event}, handle, 0)
	case choice < 37:
		if call := sorts[p.sortFor(handle)].retain; call != "" {
			p.call(record.TypeRetain, p.model.retain, handle, call, refused)
		}
	case choice < 72:
		p.call(record.TypeRelease, p.model.release, handle, sorts[p.sortFor(handle)].release, refused)
	case choice < 84:
		p.mapOrUnmap(handle)
	case choice < 90:
		change := map[bool]int{false: 1, true: -1}[refused]
		p.write(record.TypeAwait, uint64(change), handle)
		p.model.await(handle, change)
	case choice < 92:
		p.write(record.TypeComplete, handle)
		p.model.complete(handle)
	case choice < 94:
		parent := p.address()
		p.write(record.TypeHold, handle, parent)
		p.model.hold(handle, parent)
	case choice < 95:
		p.write(record.TypeUnowned, handle)
		p.model.unowned(handle)
	case choice < 96:
		p.write(record.TypeDisown, handle)
		p.model.disown(handle)
	case choice < 97:
		p.write(record.TypeSync, handle)
	default:
		p.describe(handle, []record.Key{record.KeyName, record.KeyKernel, record.KeySource}[p.IntN(3)],
			fmt.Sprint("name", p.IntN(3)))
	}
}

func (p *player) makeObject() {
	call, handle, parent, size := sorts[p.IntN(len(sorts))].create, p.freeAddress(), p.address(),
		1+p.Uint64N(addressGap-1)
	callSite := p.callSite(call)
	p.create(handle, callSite, parent, size)
	made := p.model.create(handle, origin{callSite, calls.Table[callSite.Call()].Kind}, parent, size)
	made.pending = call == "clCreateUserEvent"
	if made.kind == calls.Context && !p.oneIn(4) {
		p.describe(handle, record.KeyPlatform, "Portable Computing Language\x00")
		made.isPoCL = true
	}
}

func (p *player) call(
	what record.Type, rule func(uint64, snapshot.CallSite, bool), handle uint64, call string, refused bool,
) {
	callSite := p.callSite(call)
	p.count(what, handle, callSite)
	if refused {
		p.count(record.TypeRefused, handle, callSite)
	}
	rule(handle, callSite, refused)
}

func (p *player) mapOrUnmap(object uint64) {
	pointer, call := object+p.Uint64N(2)*16, "clEnqueueMapBuffer"
	if t := p.model.existing(object); t != nil && t.kind == calls.SVM {
		object, call = 0, "clEnqueueSVMMap"
	}
	if callSite := p.callSite(call); p.oneIn(3) {
		p.write(record.TypeMap, object, site(callSite), pointer, p.address(), p.position/100)
		p.model.openMapping(object, pointer, callSite)
	} else {
		p.write(record.TypeUnmap, object, site(callSite), pointer)
		p.model.unmap(object, pointer)
	}
}

func (p *player) compare() {
	got, want := factsOf(p.table.Snapshot(0)), p.model.facts()
	for _, fact := range slices.Concat(slices.Sorted(maps.Keys(want)), slices.Sorted(maps.Keys(got))) {
		if got[fact] != want[fact] {
			p.Fatalf("at position %d the table has %d and the model %d for: %s",
				p.position, got[fact], want[fact], fact)
		}
	}
	for handle, t := range p.model.byHandle {
		if count, known := p.table.Count(handle); count != t.references || known == t.unowned {
			p.Fatalf("at position %d, Count(%#x) = %d, %v; the model has %+v", p.position, handle, count, known, t)
		}
	}
}

func eachSeed(t *testing.T, seeds uint64, test func(*testing.T, uint64)) {
	for seed := range seeds {
		if !t.Run(fmt.Sprint("seed", seed), func(t *testing.T) { test(t, seed) }) {
			return
		}
	}
}

func TestAgreesWithModel(t *testing.T) {
	eachSeed(t, 150, func(t *testing.T, seed uint64) {
		p := newPlayer(t, seed)
		for range 600 {
			p.step()
			if p.oneIn(40) {
				p.compare()
			}
			if p.oneIn(100) {
				p.reload()
			}
		}
		p.compare()
	})
}

// Slots are reused in another order after a reload, so groups may be numbered differently.
func canonical(s snapshot.Table) []string {
	var lines []string
	for _, held := range s.Held {
		var holders []string
		for _, holder := range held.Holders {
			holders = append(holders, fmt.Sprint(s.Leaks[holder]))
		}
		for _, holder := range holders {
			lines = append(lines, fmt.Sprint(held.Site, held.Count, held.Bytes, len(holders), holder))
		}
	}
	for _, leak := range s.Leaks {
		lines = append(lines, fmt.Sprint(leak))
	}
	slices.Sort(lines)
	for id, stack := range s.Stacks.All() {
		lines = append(lines, fmt.Sprint(id, stack))
	}
	return append(lines, fmt.Sprint(s.Sites, s.Errors, s.ReleasedUses, s.PileUps, s.UnknownFunctions, s.Unseen,
		s.Replaced, s.Modules, s.Scripts))
}

func historyOf(s snapshot.Table) string {
	h := s.History
	text := fmt.Sprintln(h.Millis, h.Created, h.Resident, h.Device, h.Launches, h.Peak)
	for site := range uint32(len(s.Sites)) {
		text += fmt.Sprintln(h.Levels(nil, site), h.AtPeak(site))
	}
	return text
}

func TestCheckpointsChangeNothing(t *testing.T) {
	eachSeed(t, 60, func(t *testing.T, seed uint64) {
		steady, reloaded, when := newPlayer(t, seed), newPlayer(t, seed), rand.New(rand.NewPCG(seed, 1))
		for range 800 {
			steady.step()
			reloaded.step()
			if when.IntN(25) == 0 {
				reloaded.reload()
			}
		}
		want, got := steady.table.Snapshot(0), reloaded.table.Snapshot(0)
		if !slices.Equal(canonical(got), canonical(want)) {
			t.Errorf("with checkpoints:\n%v\nwithout:\n%v", canonical(got), canonical(want))
		}
		if got, want := historyOf(got), historyOf(want); got != want {
			t.Errorf("history with checkpoints:\n%v\nwithout:\n%v", got, want)
		}
		if got, want := reloaded.table.Owed(), steady.table.Owed(); !reflect.DeepEqual(got, want) {
			t.Errorf("owed with checkpoints:\n%v\nwithout:\n%v", got, want)
		}
	})
}

func TestPayingWhatIsOwedLeavesNoObject(t *testing.T) {
	eachSeed(t, 40, func(t *testing.T, seed uint64) {
		p := newPlayer(t, seed)
		for range 400 {
			p.step()
		}
		before := p.table.Snapshot(0).Errors
		for _, owed := range p.table.Owed() {
			for _, sort := range sorts {
				if familyOf(at(0, sort.release)) == owed.Kind.Family() {
					p.write(record.TypeComplete, owed.Handle)
					for range owed.References {
						p.count(record.TypeRelease, owed.Handle, at(9, sort.release))
					}
					break
				}
			}
		}
		after := p.table.Snapshot(0)
		for _, leak := range after.Leaks {
			if kind := after.Sites[leak.Site].Kind; kind != calls.Mapping && kind != calls.SVM {
				t.Errorf("a %v is left", kind)
			}
		}
		if !slices.Equal(after.Errors, before) {
			t.Errorf("the errors were %v and are %v", before, after.Errors)
		}
	})
}
