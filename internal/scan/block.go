package scan

import "slices"

// block is the start of one of a heap's blocks.
type block struct {
	area  *area
	page  *page
	index uint32 // of the page in the area
	unit  uint32
}

// blockAt returns the block that has an address.
func (h *heap) blockAt(address uint64) (block, bool) {
	a := h.areaAt(address)
	if a == nil {
		return block{}, false
	}
	index := uint32((address - a.low) / pageBytes)
	if p := a.pages[index]; p != nil {
		if unit, found := p.starts.lastUpTo(unitOf(address)); found {
			return block{a, p, index, uint32(unit)}, true
		}
	}
	later, _ := slices.BinarySearch(a.starting, index)
	index = a.starting[later-1]
	p := a.pages[index]
	unit, _ := p.starts.lastUpTo(pageUnits - 1)
	return block{a, p, index, uint32(unit)}, true
}

func (b block) start() uint64 {
	return b.area.low + uint64(b.index)*pageBytes + uint64(b.unit)*unitBytes
}

func (b block) isClosed() bool { return b.page.closed.has(uint(b.unit)) }

func (b block) isPlain() bool { return b.page.plain.has(uint(b.unit)) }

// isClaimed tells whether a driver's pointers lead to the block.
func (b block) isClaimed() bool { return b.page.claimed.has(uint(b.unit)) }

func (b block) claim() { b.page.claimed.add(uint(b.unit)) }

func (b block) close() { b.page.closed.add(uint(b.unit)) }

func (b block) makePlain() { b.page.plain.add(uint(b.unit)) }

// runs yields the block's pointers, a page at a time.
func (b block) runs(yield func(values []uint64) bool) {
	from, searchFrom := uint(b.unit), uint(b.unit)+1
	for _, p := range b.area.pages[b.index:] {
		if p != nil {
			to := p.starts.firstFrom(searchFrom)
			if !yield(p.valuesIn(from*unitWords, to*unitWords)) || to < pageUnits {
				return
			}
		}
		from, searchFrom = 0, 0
	}
}
