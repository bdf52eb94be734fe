package scan

import "sort"

// heap is a sparse copy of a process's anonymous memory: where its blocks start, and the words that may be pointers.
// A block ends where the next one starts. Beside the pointers, it takes about 5% of the memory's size.
type heap struct {
	areas  []*area
	recent *area // the latest answer of areaAt
}

// area is a stretch of anonymous memory. A block starts at its first byte.
type area struct {
	span
	pages    []*page  // nil for a page with no start and no pointer
	starting []uint32 // the pages in which a block starts, in order
	newPages *slab[page]
}

// blockKind is what is known of a block when it is found.
type blockKind uint8

const (
	mallocBlock blockKind = iota
	plainBlock            // a mapping whose inner layout is unknown
	closedBlock           // is never entered
)

func newHeap(spans []span) *heap {
	h, newPages := &heap{recent: &area{}}, new(slab[page])
	for _, s := range spans {
		a := &area{span: s, pages: make([]*page, s.size()/pageBytes), newPages: newPages}
		a.start(s.low, plainBlock)
		h.areas = append(h.areas, a)
	}
	return h
}

// areaAt returns nil for an address outside the heap.
func (h *heap) areaAt(address uint64) *area {
	if h.recent.has(address) {
		return h.recent
	}
	return h.searchAreas(address)
}

func (h *heap) searchAreas(address uint64) *area {
	i := sort.Search(len(h.areas), func(i int) bool { return h.areas[i].high > address })
	if i == len(h.areas) || !h.areas[i].has(address) {
		return nil
	}
	h.recent = h.areas[i]
	return h.recent
}

// pageAt makes the page if it is missing.
func (a *area) pageAt(address uint64) *page {
	slot := &a.pages[(address-a.low)/pageBytes]
	if *slot == nil {
		*slot = &a.newPages.take(1)[0]
	}
	return *slot
}

// start starts a block. It does nothing outside the area.
func (a *area) start(address uint64, kind blockKind) {
	if a.has(address) {
		p, unit := a.pageAt(address), unitOf(address)
		p.starts.put(unit, true)
		p.closed.put(unit, kind == closedBlock)
		p.plain.put(unit, kind == plainBlock)
	}
}

func (a *area) startsAt(address uint64) bool {
	if !a.has(address) {
		return false
	}
	p := a.pages[(address-a.low)/pageBytes]
	return p != nil && p.starts.has(unitOf(address))
}

// index must be called between start and blockAt.
func (a *area) index() {
	a.starting = a.starting[:0]
	for i, p := range a.pages {
		if p != nil && p.starts != (unitSet{}) {
			a.starting = append(a.starting, uint32(i))
		}
	}
}

// forget drops the pointers that lie in a span.
func (h *heap) forget(s span) {
	s = s.aligned()
	for low := s.pages().low; low < s.high; low += pageBytes {
		if a := h.areaAt(low); a != nil {
			part := s.within(span{low, low + pageBytes})
			clear(a.pageAt(low).valuesIn(uint(part.low-low)/wordBytes, uint(part.high-low)/wordBytes))
		}
	}
}

// closeSystemMemory keeps the search out of the C library's structures at some addresses. Those that were made before
// malloc worked lie in plain pages, which the kernel may have joined with any other mapping.
func (h *heap) closeSystemMemory(addresses []uint64) {
	plainPages := map[uint64]*area{}
	for _, address := range addresses {
		if b, found := h.blockAt(address); found && b.isPlain() {
			plainPages[address&^(pageBytes-1)] = b.area
		} else if found {
			b.close()
		}
	}
	changed := map[*area]bool{}
	for low, a := range plainPages {
		a.start(low, closedBlock)
		if !a.startsAt(low + pageBytes) {
			a.start(low+pageBytes, plainBlock)
		}
		changed[a] = true
	}
	for a := range changed {
		a.index()
	}
}

func (h *heap) closePlainBlocks() {
	for _, a := range h.areas {
		for _, p := range a.pages {
			if p == nil {
				continue
			}
			for i, plain := range p.plain {
				p.closed[i] |= plain
			}
		}
	}
}
