package tracker

import (
	"math/bits"

	"cltrace/internal/trace/record"
)

// index finds objects by handle. It is the follower's hottest path and its second
// largest use of memory, and Go's map is twice as slow and as large. Each entry is a
// handle's 32-bit hash above a ref; collisions take the next entry.
type index struct {
	entries []uint64
	used    int
	last    found // the latest answer of find
	// The latest answer of existing, which checks it against the record itself.
	lastParent struct {
		ref    ref
		object *object
	}
}

// found is what a handle has in the index: a record, or 0 and nil.
type found struct {
	handle uint64
	ref    ref
	object *object
}

func newIndex(objects int) index {
	return index{entries: make([]uint64, 1<<bits.Len(uint(max(objects*3/2, 255))))}
}

func hash(handle uint64) uint64 { return handle * record.Mixer >> 32 }

// home uses the hash's top bits, which are its best.
func (x *index) home(hash uint64) int { return int(hash * uint64(len(x.entries)) >> 32) }

func (x *index) next(at int) int { return (at + 1) & (len(x.entries) - 1) }

// find remembers its answer, because the next record is usually about the same object.
// It is just small enough to be inlined.
func (t *Table) find(handle uint64) (ref, *object) {
	if t.index.last.handle != handle {
		t.findAnew(handle)
	}
	return t.index.last.ref, t.index.last.object
}

//go:noinline
func (t *Table) findAnew(handle uint64) {
	r, o := t.search(handle)
	t.index.last = found{handle, r, o}
}

func (t *Table) search(handle uint64) (ref, *object) {
	x, h := &t.index, hash(handle)
	for at := x.home(h); x.entries[at] != 0; at = x.next(at) {
		if entry := x.entries[at]; entry>>32 == h {
			if o := t.objects.at(ref(entry)); o.handle == handle {
				return ref(entry), o
			}
		}
	}
	return 0, nil
}

// isCrowded keeps a small table sparse, because a collision costs more than the rest of a search.
func (x *index) isCrowded() bool {
	const small = 1 << 15
	return x.used > len(x.entries)*2/3 || len(x.entries) < small && x.used > len(x.entries)/8
}

func (x *index) insert(r ref, o *object) {
	x.last = found{o.handle, r, o}
	x.used++
	if x.isCrowded() {
		old := x.entries
		x.entries = make([]uint64, 2*len(old))
		for _, entry := range old {
			if entry != 0 {
				x.put(entry)
			}
		}
	}
	x.put(hash(o.handle)<<32 | uint64(r))
}

func (x *index) put(entry uint64) {
	at := x.home(entry >> 32)
	for x.entries[at] != 0 {
		at = x.next(at)
	}
	x.entries[at] = entry
}

// remove closes the gap by moving later entries back, so that no search ends early.
func (x *index) remove(handle uint64, r ref) {
	x.last = found{handle: handle}
	gap, mask := x.home(hash(handle)), len(x.entries)-1
	for ref(x.entries[gap]) != r {
		gap = x.next(gap)
	}
	for at := x.next(gap); x.entries[at] != 0; at = x.next(at) {
		if (at-x.home(x.entries[at]>>32))&mask >= (at-gap)&mask {
			x.entries[gap], gap = x.entries[at], at
		}
	}
	x.entries[gap] = 0
	x.used--
}
