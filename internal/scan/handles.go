package scan

import (
	"math/bits"

	"cltrace/internal/trace/record"
)

// sought is what is known of one handle's value.
type sought struct {
	wanted, living bool
	missing, found bool // a wanted one is neither if no path can lead to it
	from           source
	copies         []uint64 // the first addresses in the heap that have a wanted one
}

// maxCopies bounds the memory for a handle that is everywhere, as a context's can be.
const maxCopies = 16

// handleSet is a map with a filter in front, since nearly every word that is looked up is no handle.
type handleSet struct {
	byValue map[uint64]*sought
	filter  []uint64
	shift   int
}

func newHandleSet(request Request) handleSet {
	const bitsForEach = 64
	handles := request.Handles
	width := bits.Len(uint(bitsForEach * (len(handles) + 1)))
	set := handleSet{make(map[uint64]*sought, len(handles)), make([]uint64, 1<<width/64), 64 - width}
	for _, h := range handles {
		entry := set.byValue[h.Value]
		if entry == nil {
			entry = new(sought)
			set.byValue[h.Value] = entry
		}
		entry.wanted = entry.wanted || request.wants(h)
		entry.living = entry.living || !h.Dead
		bit := h.Value * record.Mixer >> set.shift
		set.filter[bit/64] |= 1 << (bit % 64)
	}
	return set
}

func (set *handleSet) mayHave(value uint64) bool {
	bit := value * record.Mixer >> (set.shift & 63)
	return set.filter[bit/64]>>(bit%64)&1 != 0
}

func (set *handleSet) find(value uint64) *sought {
	if !set.mayHave(value) {
		return nil
	}
	return set.byValue[value]
}
