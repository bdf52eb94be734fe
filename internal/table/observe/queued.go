package observe

import (
	"maps"
	"slices"

	"cltrace/internal/table/snapshot"
	"cltrace/internal/table/timeline"
)

// Queued has the memory objects that are gone for the program, and that the driver has yet to destroy. It knows only
// those on which the library has set a destructor callback.
type Queued struct {
	objects map[uint64]queuedObject // by handle
	sites   map[uint32]*queuedSite
}

type queuedObject struct {
	site  uint32
	bytes uint64
}

// queuedSite's highest level is brought up to date only before the level falls. So an object that is destroyed within
// its own release never counts.
type queuedSite struct{ now, highest timeline.Level }

func (s *queuedSite) highestSoFar() timeline.Level {
	if s.now.Bytes > s.highest.Bytes {
		return s.now
	}
	return s.highest
}

// Add takes an object that is gone for the program.
func (q *Queued) Add(handle uint64, site uint32, bytes uint64) {
	q.Remove(handle, false) // the address has a new owner, so the driver is done with the old one
	put(&q.objects, handle, queuedObject{site, bytes})
	if q.sites[site] == nil {
		put(&q.sites, site, new(queuedSite))
	}
	q.sites[site].now.Add(timeline.Level{Count: 1, Bytes: bytes})
}

// Remove takes one that the driver has destroyed, either later or within its release.
func (q *Queued) Remove(handle uint64, hadWaited bool) {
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

// Bytes returns how much is waiting now.
func (q *Queued) Bytes() (sum uint64) {
	for _, s := range q.sites {
		sum += s.now.Bytes
	}
	return sum
}

// Highest returns the most that each site has had waiting.
func (q *Queued) Highest() (all []snapshot.Queued) {
	for _, number := range slices.Sorted(maps.Keys(q.sites)) {
		if level := q.sites[number].highestSoFar(); level.Count > 0 {
			all = append(all, snapshot.Queued{Site: number, Level: level})
		}
	}
	return all
}
