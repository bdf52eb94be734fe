package tracker

import (
	"maps"
	"slices"

	"cltrace/internal/table/snapshot"
	"cltrace/internal/table/timeline"
	"cltrace/internal/trace/record"
	"cltrace/internal/trace/wire"
)

// undestroyed has the memory objects that are gone for the program, and that the driver has yet to
// destroy. It knows only those on which the library has set a destructor callback.
type undestroyed struct {
	objects map[uint64]queuedObject // by handle
	sites   map[uint32]*queuedSite
}

type queuedObject struct {
	site  uint32
	bytes uint64
}

// queuedSite's highest level is brought up to date only before the level falls. So an object
// that is destroyed within its own release never counts.
type queuedSite struct{ now, highest timeline.Level }

func (s *queuedSite) highestSoFar() timeline.Level {
	if s.now.Bytes > s.highest.Bytes {
		return s.now
	}
	return s.highest
}

func (q *undestroyed) site(number uint32) *queuedSite {
	if q.sites == nil {
		q.objects, q.sites = map[uint64]queuedObject{}, map[uint32]*queuedSite{}
	}
	if q.sites[number] == nil {
		q.sites[number] = new(queuedSite)
	}
	return q.sites[number]
}

func (q *undestroyed) add(handle uint64, o queuedObject) {
	q.remove(handle, false) // the address has a new owner, so the driver is done with the old one
	s := q.site(o.site)
	s.now.Count++
	s.now.Bytes += o.bytes
	q.objects[handle] = o
}

func (q *undestroyed) remove(handle uint64, hadWaited bool) {
	o, known := q.objects[handle]
	if !known {
		return
	}
	delete(q.objects, handle)
	s := q.sites[o.site]
	if hadWaited {
		s.highest = s.highestSoFar()
	}
	s.now.Count--
	s.now.Bytes -= o.bytes
}

func (q *undestroyed) bytes() (sum uint64) {
	for _, s := range q.sites {
		sum += s.now.Bytes
	}
	return sum
}

func (q *undestroyed) highest() []snapshot.Queued {
	var all []snapshot.Queued
	for _, number := range slices.Sorted(maps.Keys(q.sites)) {
		if level := q.sites[number].highestSoFar(); level.Count > 0 {
			all = append(all, snapshot.Queued{Site: number, Level: level})
		}
	}
	return all
}

func (t *Table) watch(handle uint64) {
	if _, o := t.existing(handle); o != nil {
		o.flags |= watched
	}
}

// awaitDestruction takes a watched object that is gone for the program.
func (t *Table) awaitDestruction(o *object) {
	o.flags &^= watched
	t.observed.queued.add(o.handle, queuedObject{o.site, o.bytes})
}

func (t *Table) driverDestroyed(d record.Destroyed) {
	r, o := t.find(d.Handle)
	if o != nil {
		o.flags &^= watched // some drivers destroy what we take to be held, such as a mapped buffer
	}
	_, released := t.find(d.Releasing)
	withLastChild := released != nil && released.parent == r
	t.observed.queued.remove(d.Handle, d.Releasing != d.Handle && !withLastChild)
}

func (q *undestroyed) encode(w *wire.Writer) {
	w.Uint(uint64(len(q.sites)))
	for number, s := range q.sites {
		w.Uints(uint64(number), s.highest.Count, s.highest.Bytes)
	}
	w.Uint(uint64(len(q.objects)))
	for handle, o := range q.objects {
		w.Uints(handle, uint64(o.site), o.bytes)
	}
}

func (d decoder) readQueued() {
	q := &d.observed.queued
	for range d.Len() {
		s := q.site(d.siteNumber())
		s.highest = d.forObservers().Level()
	}
	for range d.Len() {
		q.add(d.Uint(), queuedObject{d.siteNumber(), d.Uint()})
	}
}
