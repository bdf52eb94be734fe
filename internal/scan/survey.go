package scan

import (
	"math/bits"
	"slices"

	"cltrace/internal/table/snapshot"
)

// addressFilter quickly rules out most words that are no address of interest.
type addressFilter struct {
	low, last uint64
	near      [1 << 16]bool // by nearIndex
}

func nearIndex(address uint64) uint16 { return uint16(address >> nearShift) }

const nearShift = 24

func (f *addressFilter) add(s span) {
	f.low, f.last = min(f.low, s.low), max(f.last, s.high-1)
	first := s.low >> nearShift
	for i := range min((s.high-1)>>nearShift-first+1, uint64(len(f.near))) {
		f.near[uint16(first+i)] = true
	}
}

// passed returns a bit for each word that is not ruled out. Most memory has no pointers, so it tries four at a time.
func (f *addressFilter) passed(words *[64]uint64) (set uint64) {
	low, width := f.low, f.last-f.low
	for i := 0; i <= len(words)-4; i += 4 {
		if words[i]-low > width && words[i+1]-low > width && words[i+2]-low > width && words[i+3]-low > width {
			continue
		}
		for j, word := range words[i : i+4] {
			if word-low <= width && f.near[nearIndex(word)] {
				set |= 1 << ((i + j) & 63)
			}
		}
	}
	return set
}

// survey reads a process's anonymous memory once, from low addresses to high, and fills an image.
type survey struct {
	*image
	process  *Process
	facts    processFacts
	mappings mappings
	filter   addressFilter
	tables   []uint64 // the drivers' dispatch tables
	tablesAt []uint64 // where the current area has the address of a dispatch table
	stacks   []span   // of threads, living or not

	area   *area
	known  uint64     // up to here the area's layout has been recognised
	walk   *chunkWalk // set within a heap of chunks
	values slab[uint64]
}

func newSurvey(
	p *Process, facts processFacts, im *image, all mappings, tables []uint64, handles []snapshot.Handle,
) *survey {
	s := &survey{image: im, process: p, facts: facts, mappings: all, tables: tables}
	s.filter.low = ^uint64(0)
	for _, m := range all {
		if m.isAnonymous() || m.name == "[stack]" {
			s.filter.add(m.span)
		}
	}
	for _, m := range im.modules {
		for _, segment := range m.segments {
			s.filter.add(segment)
		}
	}
	for _, h := range handles {
		s.filter.add(span{h.Value, h.Value + 1})
		if !h.Dead && !h.IsPointer {
			s.driverObjects = append(s.driverObjects, h.Value)
		}
	}
	return s
}

func (s *survey) run() {
	for _, s.area = range s.heap.areas {
		s.known, s.walk, s.stacks, s.tablesAt = 0, nil, nil, nil
		if s.area.has(s.facts.HeapEnd - 1) {
			s.beginChunks(span{s.area.low, s.facts.HeapEnd})
		}
		s.process.eachTouched(s.area.span, s.visit)
		s.area.index()
		s.cutPlainBlocks()
		s.area.index()
		s.findObjects()
	}
}

// findObjects goes by the dispatch table's address, which every object has near its start. Far into a block it is what
// a driver's call has left on a fiber's stack, and the block's other pointers are then as doubtful as any stack's.
func (s *survey) findObjects() {
	for _, address := range s.tablesAt {
		if b, _ := s.heap.blockAt(address); address-b.start() < pageBytes {
			s.driverObjects = append(s.driverObjects, address)
		} else {
			b.makePlain()
		}
	}
}

func (s *survey) visit(address uint64, page []uint64) {
	if address >= s.known {
		s.recognise(address, page)
	}
	if s.walk != nil {
		s.walk.visit(address, page)
	}
	s.copyPointers(address, page)
}

// recognise looks for the start of something that glibc made.
func (s *survey) recognise(address uint64, page []uint64) {
	s.walk = nil
	room := s.area.high - address
	if size := arenaHeapAt(address, page); size > 0 {
		s.beginChunks(span{address, address + min(size, room)})
	} else if size := mappedChunkAt(page); size > 0 && size <= room {
		s.known = address + size
		s.area.start(address, mallocBlock)
		s.area.start(s.known, plainBlock)
	}
}

func (s *survey) beginChunks(chunks span) {
	s.known = roundUp(chunks.high, pageBytes)
	s.walk = &chunkWalk{process: s.process, area: s.area, next: chunks.low, end: chunks.high, searching: true}
	s.area.start(chunks.low, closedBlock) // the arena's own lists
	s.area.start(s.known, plainBlock)
}

func (s *survey) copyPointers(address uint64, words []uint64) {
	var found [pageWords / 64]uint64
	var before [pageWords / 64]uint16
	values, count := s.values.room(pageWords), 0
	for group := range found {
		found[group], before[group] = s.filter.passed((*[64]uint64)(words[group*64:])), uint16(count)
		for set := found[group]; set != 0; set &= set - 1 {
			at := group*64 + bits.TrailingZeros64(set)
			word := words[at]
			values[count] = word
			count++
			if word%pageBytes == 0 || s.handles.mayHave(word) || slices.Contains(s.tables, word) {
				s.inspect(address+uint64(at)*wordBytes, words[at:])
			}
		}
	}
	if count > 0 {
		p := s.area.pageAt(address)
		p.pointers, p.before, p.values = found, before, s.values.take(count)
	}
}

// inspect notes a word that is a wanted handle, may start a driver's object, or is a thread's record of its stack.
func (s *survey) inspect(address uint64, words []uint64) {
	if handle := s.handles.find(words[0]); handle != nil && handle.wanted && len(handle.copies) < maxCopies {
		handle.copies = append(handle.copies, address)
	}
	if slices.Contains(s.tables, words[0]) {
		s.tablesAt = append(s.tablesAt, address)
	} else if address >= s.known && len(words) > 1 {
		stack, isStack := stackNamedAt(address, words[0], words[1], s.facts.StaticTLSBytes)
		if isStack && isInDescriptor(s.process, address) {
			s.stacks = append(s.stacks, stack.within(s.area.span))
		}
	}
}

// cutPlainBlocks splits what glibc's malloc does not own, and closes the threads' stacks. glibc keeps the stack of a
// thread that has ended, with every handle that was ever on it.
func (s *survey) cutPlainBlocks() {
	var cuts []uint64
	cut := func(address uint64) {
		if !s.area.has(address) {
			return
		}
		if b, _ := s.heap.blockAt(address); b.isPlain() {
			cuts = append(cuts, address)
		}
	}
	for _, m := range s.mappings {
		// Other neighbours may be parts of one mapping, which mprotect, mlock or madvise has split.
		if m.shared != s.mappings.at(m.low-1).shared {
			cut(m.low)
		}
	}
	for _, stack := range s.stacks {
		cut(stack.low)
		cut(stack.high)
	}
	for _, address := range cuts {
		kind := plainBlock
		if anyHas(s.stacks, address) {
			kind = closedBlock
		}
		s.area.start(address, kind)
	}
}
