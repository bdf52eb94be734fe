package scan

import (
	"slices"

	"cltrace/internal/table/snapshot"
)

// flood follows pointers breadth first, so that a handle's holder is the root nearest to it.
//
// A driver's lists reach every object, so one stale pointer into them would make all look kept. The search therefore
// has stages. It follows the program's sure pointers, and then lets the drivers claim what they reach of the rest.
// A driver's pointer may dangle, so the local variables that are evidently the program's are followed as sure ones too.
// The doubtful pointers come last, and never enter a claimed block.
type flood struct {
	*image
	missing int // handles that may still be found

	queue      []visit
	doubtful   []pointer
	isSure     bool   // until the last stage
	prefetched uint64 // keeps the compiler from dropping the loads of prefetch
}

// source is a word of a root.
type source struct{ root, word uint32 }

type pointer struct {
	value uint64
	from  source
}

// visit is some pointers of a block that has been reached.
type visit struct {
	values []uint64
	from   source
}

func findHandles(im *image, request Request) *snapshot.Scan {
	f := &flood{image: im, isSure: true}
	objects := f.closeDriverObjects()
	f.countMissing()
	f.followRoots(false)
	f.drain()
	if f.missing > 0 {
		f.claimDriverMemory(objects)
		f.followLocals()
		f.drain()
		f.isSure = false
		for _, p := range f.doubtful {
			f.follow(p.value, p.from)
		}
		f.drain()
		f.followRoots(true)
		f.drain()
	}
	return f.result(request)
}

// closeDriverObjects keeps the search out of the blocks that are objects, and returns those blocks.
func (f *flood) closeDriverObjects() []block {
	var objects []block
	for _, address := range f.driverObjects {
		if b, found := f.heap.blockAt(address); found && !b.isClosed() {
			b.close()
			objects = append(objects, b)
		}
	}
	return objects
}

// countMissing counts the wanted handles that a root or an open block may have. No path leads to the others, so the
// search need not visit the whole heap to call them lost.
func (f *flood) countMissing() {
	for _, r := range f.roots {
		for _, word := range r.words {
			if handle := f.handles.find(word); handle != nil {
				handle.missing = handle.wanted
			}
		}
	}
	isOpen := func(address uint64) bool {
		b, _ := f.heap.blockAt(address)
		return !b.isClosed()
	}
	for _, handle := range f.handles.byValue {
		if handle.missing || len(handle.copies) == maxCopies || slices.ContainsFunc(handle.copies, isOpen) {
			handle.missing = true
			f.missing++
		}
	}
}

func (f *flood) followRoots(doubtful bool) {
	for i, r := range f.roots {
		if r.doubtful == doubtful {
			for j, word := range r.words {
				f.follow(word, source{uint32(i), uint32(j)})
			}
		}
	}
}

// followLocals follows the stacks' pointers to the starts of blocks, unless they may be left over from a driver's work.
// One is not if no driver reaches its block, or if the block points back.
func (f *flood) followLocals() {
	for i, r := range f.roots {
		if r.holder.Root != snapshot.StackRoot {
			continue
		}
		for j, word := range r.words {
			b, found := f.heap.blockAt(word)
			if !found || b.isClosed() || word != b.start() {
				continue
			}
			if !b.isClaimed() || pointsBack(b, r.address+uint64(j)*wordBytes) {
				f.follow(word, source{uint32(i), uint32(j)})
			}
		}
	}
}

// pointsBack tells whether a block points to an address or just before it, as a list's first node does to the list.
func pointsBack(b block, address uint64) bool {
	const nearBytes = 4 * wordBytes
	for values := range b.runs {
		if slices.ContainsFunc(values, func(value uint64) bool { return address-value < nearBytes }) {
			return true
		}
	}
	return false
}

func (f *flood) drain() {
	var level []visit
	for len(f.queue) > 0 && f.missing > 0 {
		level, f.queue = f.queue, level[:0]
		for i := range level {
			if i%prefetchedVisits == 0 && len(level) > 1 {
				f.prefetch(level[i:min(i+prefetchedVisits, len(level))])
			}
			for _, value := range level[i].values {
				f.follow(value, level[i].from)
			}
		}
	}
}

const prefetchedVisits = 32

// prefetch reads what some visits will need. These loads don't depend on each other, so
// the processor waits for all of them at once.
func (f *flood) prefetch(visits []visit) {
	sum := f.prefetched
	for i := range visits {
		sum += visits[i].values[0]
	}
	for i := range visits {
		for _, value := range visits[i].values {
			if a := f.heap.areaAt(value); a != nil {
				if p := a.pages[(value-a.low)/pageBytes]; p != nil {
					sum += p.starts[0] + p.plain[0] + p.pointers[0] + uint64(len(p.values))
				}
			}
		}
	}
	f.prefetched = sum
}

func (f *flood) follow(value uint64, from source) {
	handle := f.handles.find(value)
	if handle != nil && handle.missing {
		handle.missing, handle.found, handle.from = false, true, from
		f.missing--
	}
	b, found := f.heap.blockAt(value)
	if !found || b.isClosed() || !f.isSure && b.isClaimed() {
		return
	}
	// Programs leave dead handles lying around, and malloc leaves pointers to the header of the next chunk.
	isDead := handle != nil && !handle.living
	isNextHeader := value != b.start() && value%unitBytes == 0 && b.area.startsAt(value+headerBytes)
	if f.isSure && (isDead || b.isPlain() || isNextHeader) {
		f.doubtful = append(f.doubtful, pointer{value, from})
		return
	}
	b.close()
	for values := range b.runs {
		if len(values) > 0 {
			f.queue = append(f.queue, visit{values, from})
		}
	}
}

// claimDriverMemory claims the blocks that the drivers' globals and objects lead to, unless they are evidently the
// program's. A plain mapping stays open, because the kernel may have joined the program's and the driver's.
func (f *flood) claimDriverMemory(pending []block) {
	var code []span
	for _, m := range f.modules {
		if m.owner == ownedByProgram || m.is(traitOwn) { // the library's relays stand in for callbacks
			code = append(code, m.code...)
		}
	}
	hostBlocks := map[uint64]bool{}
	for _, pointer := range f.hostPointers {
		if b, found := f.heap.blockAt(pointer); found {
			hostBlocks[b.start()] = true
		}
	}
	claim := func(values []uint64) {
		for i, value := range values {
			b, found := f.heap.blockAt(value)
			if !found || b.isClosed() || b.isPlain() || b.isClaimed() {
				continue
			}
			handle := f.handles.find(value)
			isShared := handle != nil && handle.living       // SVM or a mapping
			isUserData := i > 0 && anyHas(code, values[i-1]) // it follows the program's callback
			if !isShared && !isUserData && !hostBlocks[b.start()] {
				b.claim()
				pending = append(pending, b)
			}
		}
	}
	claim(f.driverData)
	for len(pending) > 0 {
		b := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		for values := range b.runs {
			claim(values)
		}
	}
}

func (f *flood) result(request Request) *snapshot.Scan {
	scan := &snapshot.Scan{End: request.end(), Kept: map[uint64]int{}, Obstacle: f.obstacle}
	indexes := map[snapshot.Holder]int{}
	for _, h := range request.Handles {
		entry := f.handles.byValue[h.Value]
		if !request.wants(h) || !entry.found {
			continue
		}
		holder := f.roots[entry.from.root].holder
		if holder.Module.Path != "" {
			holder.Address += uint64(entry.from.word) * wordBytes
		}
		index, known := indexes[holder]
		if !known {
			index = len(scan.Holders)
			indexes[holder], scan.Holders = index, append(scan.Holders, holder)
		}
		scan.Kept[h.Position] = index
	}
	return scan
}
