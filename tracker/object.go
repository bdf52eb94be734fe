package tracker

import (
	"cltrace/internal/table/snapshot"
	"cltrace/internal/table/trail"
	"cltrace/internal/trace/calls"
	"cltrace/internal/trace/record"
)

// ref is an object's index in the slab. 0 is none.
type ref = uint32

type flags uint16

const (
	inUse         flags = 1 << iota
	gone                // neither owned nor held
	unowned             // not the program's to count: nothing done to it matters
	displaced           // a newer object has its address
	queued              // it is in Table.dead
	diedAgain           // since it was queued
	revived             // the last thing done to it was a retain after its last release
	overReleased        // the last thing done to it was a release too many
	unset               // a user event that has no status yet
	stranded            // it is counted as a stranded user event
	keptByDriver        // the driver may have it alive when it is gone, so no use of it is an error
	uncounted           // an unknown function returned it, so the program may have more references than we know
	overlapped          // a newer SVM block has some of its addresses
	watched             // the driver will tell when it destroys the object
	reused              // a later test than the one that made it has used it
	mappedToWrite       // each of its open mappings is one to write
)

// object has no pointers, so that millions cost the collector nothing.
type object struct {
	handle, bytes, references uint64
	born                      uint64 // the position of its creation
	when                      uint64
	site                      uint32
	parent                    ref
	children                  uint32
	pins                      uint32 // how many arguments of kernels are set to it
	arguments                 uint32 // a kernel's index in Table.arguments
	// how many calls of unknown functions had returned when the program first let it go
	unknownCalls uint32
	// detail is a memory object's flags, the commands that wait for a user event, or the
	// name of a kernel or of the kernel whose launch an event stands for.
	detail    uint32
	extra     uint32
	used      snapshot.CallSite // its last use, or 0
	usedAt    uint32            // the low bits of the position of that. It is in no checkpoint
	trail     trail.ID
	released  snapshot.CallSite
	earlier   snapshot.Life
	usedAfter distance // from its creation to its last use
	route     uint16
	flags     flags
	kind      calls.Kind
}

func (o *object) is(f flags) bool { return o.flags&f != 0 }

// isReferredTo reports whether other records point to this one, which must then keep its index in the slab.
func (o *object) isReferredTo() bool { return o.children > 0 || o.pins > 0 }

func (o *object) life() snapshot.Life { return snapshot.Life{Site: o.site + 1, Released: o.released} }

// slab grows by chunks, so that nothing is copied and objects don't move.
type slab struct {
	chunks [][]object // a pointer to an array would be checked for nil, which reads a further line of memory
	size   uint32
	free   []ref
}

const chunkSize = 1024

func (s *slab) at(r ref) *object { return &s.chunks[r/chunkSize][r%chunkSize] }

// all yields every record, the gone ones too.
func (s *slab) all(yield func(*object) bool) {
	for r := ref(1); r < s.size; r++ {
		if o := s.at(r); o.is(inUse) && !yield(o) {
			return
		}
	}
}

// owned yields the objects to which the program has a reference.
func (s *slab) owned(yield func(*object) bool) {
	for o := range s.all {
		if o.references > 0 && !yield(o) {
			return
		}
	}
}

func (s *slab) add() ref {
	if n := len(s.free); n > 0 {
		r := s.free[n-1]
		s.free = s.free[:n-1]
		return r
	}
	if s.size%chunkSize == 0 {
		s.chunks = append(s.chunks, make([]object, chunkSize))
	}
	s.size++
	return s.size - 1
}

func (s *slab) remove(r ref) {
	*s.at(r) = object{}
	s.free = append(s.free, r)
}

// extra is what only some objects need.
type extra struct {
	history history
	details map[record.Key]string
	parents []ref // beyond the first
	pile    pile
	backlog backlog
	mapped  mapped
	late    snapshot.CallSite // a release that came after the loader had shut down
}

type extras struct {
	all  []*extra
	free []uint32
}

// of returns the object's extra, making one if it has none.
func (e *extras) of(o *object) *extra {
	if o.extra == 0 {
		if n := len(e.free); n > 0 {
			o.extra, e.free = e.free[n-1], e.free[:n-1]
		} else {
			o.extra, e.all = uint32(len(e.all)), append(e.all, new(extra))
		}
	}
	return e.all[o.extra]
}

var noExtra extra

// peek returns the object's extra for reading.
func (e *extras) peek(o *object) *extra {
	if o.extra == 0 {
		return &noExtra
	}
	return e.all[o.extra]
}

func (e *extras) drop(o *object) {
	if o.extra != 0 {
		x := e.all[o.extra]
		*x = extra{history: history{steps: x.history.steps[:0]}}
		e.free = append(e.free, o.extra)
		o.extra = 0
	}
}

// names numbers strings, such as kernel names, so that an object can carry one in four bytes.
type names struct {
	ids  map[string]uint32
	text []string
}

const maxNames = 1 << 16

func newNames() names { return names{ids: map[string]uint32{"": 0}, text: []string{""}} }

// id returns 0, the empty name, for a new name once there are too many.
func (n *names) id(name string) uint32 {
	id, known := n.ids[name]
	if !known && len(n.text) < maxNames {
		id = uint32(len(n.text))
		n.ids[name], n.text = id, append(n.text, name)
	}
	return id
}
