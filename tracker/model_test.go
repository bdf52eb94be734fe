package tracker_test

import (
	"fmt"
	"maps"
	"slices"

	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/calls"
)

// model is the rules of ownership with no thought for speed or memory. It forgets
// nothing, and works out from scratch what is alive after each call.
type model struct {
	alive     []*thing // oldest first
	byHandle  map[uint64]*thing
	made      map[origin]uint64
	errors    map[misuse]uint64
	unseen    [calls.KindLimit]uint64
	replaced  uint64
	creations int
}

type origin struct {
	callSite snapshot.CallSite
	kind     calls.Kind
}

type life struct {
	origin
	released snapshot.CallSite
}

type misuse struct {
	fault         snapshot.Fault
	at            snapshot.CallSite
	life, earlier life
}

type thing struct {
	life
	earlier                          life
	handle, references, bytes        uint64
	object                           uint64 // of a mapping
	number, waiters                  int
	parent                           *thing
	further                          []*thing
	gone, unowned, pending, stranded bool
	keptByDriver                     bool
	used                             snapshot.CallSite
	arguments                        [2]*thing // of a kernel
	isPoCL                           bool      // of a context
}

func newModel() *model {
	return &model{byHandle: map[uint64]*thing{}, made: map[origin]uint64{}, errors: map[misuse]uint64{}}
}

func (t *thing) parents() []*thing {
	return slices.DeleteFunc(append([]*thing{t.parent}, t.further...), func(p *thing) bool {
		return p == nil || p.gone
	})
}

// ancestors returns all that an object keeps alive.
func (t *thing) ancestors(into map[*thing]bool) map[*thing]bool {
	for _, parent := range t.parents() {
		if !into[parent] {
			into[parent] = true
			parent.ancestors(into)
		}
	}
	return into
}

func (m *model) settle() {
	kept := map[*thing]bool{}
	for _, t := range m.alive {
		if t.references > 0 {
			t.ancestors(kept)
		}
	}
	m.alive = slices.DeleteFunc(m.alive, func(t *thing) bool {
		t.gone = t.gone || t.references == 0 && !kept[t]
		if t.gone {
			t.arguments = [2]*thing{}
		}
		return t.gone
	})
}

func (m *model) existing(handle uint64) *thing {
	if t := m.byHandle[handle]; t != nil && !t.gone {
		return t
	}
	return nil
}

// takeAddress ends whatever was believed to be at an address that the driver gives out.
func (m *model) takeAddress(t *thing) {
	if old := m.byHandle[t.handle]; old != nil {
		if old.references > 0 {
			m.replaced++
		}
		old.references, old.gone = 0, true
		if old.released != 0 {
			t.earlier = old.life
		}
	}
	m.byHandle[t.handle] = t
	m.settle()
}

func (m *model) create(handle uint64, from origin, parent, bytes uint64) *thing {
	m.creations++
	t := &thing{life: life{origin: from}, handle: handle, references: 1, bytes: bytes, number: m.creations}
	if from.kind != calls.Mapping {
		m.takeAddress(t)
	}
	if parent != handle || from.kind == calls.Mapping {
		t.parent = m.existing(parent)
	}
	if t.parent != nil && t.parent.kind == calls.Context && from.kind != calls.Mapping &&
		calls.Table[from.callSite.Call()].Operation != calls.OpEnqueue {
		t.parent.used = from.callSite
	}
	m.made[from]++
	m.alive = append(m.alive, t)
	return t
}

func (m *model) unowned(handle uint64) {
	if t := m.byHandle[handle]; t == nil || t.references == 0 {
		m.takeAddress(&thing{handle: handle, unowned: true, gone: true})
	}
}

func (m *model) hold(handle, parent uint64) {
	if t, p := m.existing(handle), m.existing(parent); t != nil && p != nil && p.number < t.number {
		t.further = append(t.further, p)
	}
}

func familyOf(callSite snapshot.CallSite) calls.Kind {
	return calls.Table[callSite.Call()].Kind.Family()
}

func (m *model) counted(handle uint64, callSite snapshot.CallSite) *thing {
	if t := m.byHandle[handle]; t != nil && !t.unowned && t.kind.Family() == familyOf(callSite) {
		return t
	}
	return nil
}

// stale returns the life that a handle had before an object of another kind took its address.
func (m *model) stale(handle uint64, callSite snapshot.CallSite) (life, bool) {
	if t := m.byHandle[handle]; t != nil && t.earlier.kind.Family() == familyOf(callSite) {
		return t.earlier, true
	}
	return life{}, false
}

func (m *model) unstrand(t *thing) {
	if t.stranded {
		t.stranded = false
		m.errors[misuse{fault: snapshot.StrandedUserEvent, at: t.released, life: t.life}]--
	}
}

func (m *model) own(t *thing) {
	m.unstrand(t)
	t.references++
	if t.gone {
		t.gone, t.further, t.isPoCL = false, nil, false
		if t.parent != nil && t.parent.gone {
			// The driver had it all along, and so its ancestors too, unless their addresses have been used again.
			for p := t.parent; p != nil && m.byHandle[p.handle] == p; p = p.parent {
				p.keptByDriver = true
			}
			t.parent = nil
		}
		m.alive = append(m.alive, t)
		slices.SortFunc(m.alive, func(a, b *thing) int { return a.number - b.number })
	}
}

func (m *model) retain(handle uint64, callSite snapshot.CallSite, refused bool) {
	t := m.counted(handle, callSite)
	if t == nil {
		if earlier, is := m.stale(handle, callSite); is && (refused || !m.isExempt(m.byHandle[handle])) {
			m.errors[misuse{fault: snapshot.RetainAfterRelease, at: callSite, life: earlier}]++
		}
		return
	}
	if t.references == 0 && refused || t.gone && t.released != 0 && !m.isExempt(t) {
		m.errors[misuse{snapshot.RetainAfterRelease, callSite, t.life, t.earlier}]++
	}
	m.own(t)
	if refused {
		t.references--
		m.settle()
	}
}

func (m *model) release(handle uint64, callSite snapshot.CallSite, refused bool) {
	t := m.counted(handle, callSite)
	earlier, isStale := m.stale(handle, callSite)
	switch {
	case m.byHandle[handle] != nil && m.byHandle[handle].unowned:
	case t == nil && isStale:
		m.errors[misuse{fault: snapshot.OverRelease, at: callSite, life: earlier}]++
	case t == nil:
		m.unseen[familyOf(callSite)]++
	case t.references == 0:
		m.errors[misuse{snapshot.OverRelease, callSite, t.life, t.earlier}]++
	default:
		t.references--
		if t.references == 0 {
			m.lastRelease(t, callSite)
		}
		if refused {
			m.own(t)
		}
	}
}

func (m *model) lastRelease(t *thing, callSite snapshot.CallSite) {
	t.released = callSite
	if t.pending && t.waiters > 0 {
		t.stranded = true
		m.errors[misuse{fault: snapshot.StrandedUserEvent, at: callSite, life: t.life}]++
	}
	for _, mapping := range m.alive {
		if t.kind.Family() == calls.SVM && mapping.kind == calls.Mapping && mapping.object == 0 &&
			mapping.handle-t.handle < t.bytes {
			mapping.references = 0
		}
	}
	m.settle()
}

func (m *model) disown(handle uint64) {
	if t := m.byHandle[handle]; t != nil && t.references > 0 {
		t.references--
		m.settle()
	}
}

// openMapping makes a mapping, which keeps its object alive only on PoCL. SVM has one only inside a living block.
func (m *model) openMapping(object, pointer uint64, callSite snapshot.CallSite) {
	inBlock := slices.ContainsFunc(m.alive, func(t *thing) bool {
		return t.kind == calls.SVM && pointer-t.handle < t.bytes
	})
	if object == 0 && !inBlock {
		return
	}
	var parent uint64
	if t := m.existing(object); t != nil && t.isOnPoCL() {
		parent = object
	}
	m.create(pointer, origin{callSite, calls.Mapping}, parent, 0).object = object
}

func (t *thing) isOnPoCL() bool {
	if t.parent == nil || t.parent.gone {
		return false
	}
	if t.parent.kind == calls.Context {
		return t.parent.isPoCL
	}
	return t.parent.isOnPoCL()
}

func (m *model) unmap(object, pointer uint64) {
	for _, t := range slices.Backward(m.alive) {
		if t.kind == calls.Mapping && t.object == object && t.handle == pointer {
			t.references = 0
			break
		}
	}
	m.settle()
}

func (m *model) await(handle uint64, change int) {
	if t := m.byHandle[handle]; t != nil && t.pending {
		if t.waiters = max(0, t.waiters+change); t.waiters == 0 {
			m.unstrand(t)
		}
	}
}

func (m *model) complete(handle uint64) {
	if t := m.byHandle[handle]; t != nil {
		m.unstrand(t)
		t.pending = false
	}
}

// facts is a table's findings in a form that the model can give too.
type facts map[string]uint64

func (f facts) add(amount uint64, words ...any) {
	if amount != 0 {
		f[fmt.Sprintln(words...)] += amount
	}
}

func (m *model) facts() facts {
	f, holds := facts{}, map[[2]origin]bool{}
	for _, t := range m.alive {
		if t.references == 0 {
			f.add(1, "held", t.origin)
			f.add(t.bytes, "held bytes", t.origin)
			continue
		}
		f.add(1, "leaked", t.origin)
		f.add(1, "last used", t.origin, t.used)
		f.add(1, "not released", t.origin)
		f.add(t.bytes, "leaked bytes", t.origin)
		f.add(t.references, "references", t.origin)
		for ancestor := range t.ancestors(map[*thing]bool{}) {
			if pair := [2]origin{t.origin, ancestor.origin}; ancestor.references == 0 && !holds[pair] {
				holds[pair] = true
				f.add(1, "holds", pair)
			}
		}
	}
	for from, count := range m.made {
		f.add(count, "made", from)
	}
	for e, count := range m.errors {
		f.add(count, "error", e)
	}
	f.add(1, "unseen and replaced", m.unseen, m.replaced)
	return f
}

func factsOf(s snapshot.Table) facts {
	originOf := func(site uint32) origin { return origin{s.Sites[site].CallSite, s.Sites[site].Kind} }
	lifeOf := func(l snapshot.Life) life {
		if l.Site == 0 {
			return life{}
		}
		return life{originOf(l.Site - 1), l.Released}
	}
	f := facts{}
	for _, leak := range s.Leaks {
		f.add(leak.Count, "leaked", originOf(leak.Site))
		f.add(leak.Bytes, "leaked bytes", originOf(leak.Site))
		f.add(leak.References, "references", originOf(leak.Site))
	}
	for _, use := range s.LeakUses {
		f.add(use.Count, "last used", originOf(s.Leaks[use.Group].Site), use.CallSite)
	}
	for _, held := range s.Held {
		f.add(held.Count, "held", originOf(held.Site))
		f.add(held.Bytes, "held bytes", originOf(held.Site))
		for _, holder := range held.Holders {
			f[fmt.Sprintln("holds", [2]origin{originOf(s.Leaks[holder].Site), originOf(held.Site)})] = 1
		}
	}
	for i, site := range s.Sites {
		f.add(site.Made, "made", originOf(uint32(i)))
		f.add(site.Made-site.Released, "not released", originOf(uint32(i)))
	}
	for _, e := range s.Errors {
		f.add(e.Count, "error", misuse{e.Fault, e.At, lifeOf(e.Life), lifeOf(e.Earlier)})
	}
	f.add(1, "unseen and replaced", s.Unseen, s.Replaced)
	return f
}

// forgetDead is what many further deaths do.
func (m *model) forgetDead() {
	maps.DeleteFunc(m.byHandle, func(_ uint64, t *thing) bool { return t.gone && !m.isArgument(t) })
}
