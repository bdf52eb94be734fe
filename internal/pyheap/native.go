package pyheap

import (
	"slices"
	"strings"

	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/record"
)

// A binding keeps its handle in the Python object (nanobind, ctypes, cffi) or a few native pointers away (pybind11,
// OpenCV). Nothing says which words of native memory are in use, so a stale copy of a handle can turn up in an
// unrelated object. But a binding has the handle of each of its objects at the same place, and chance has not.
// So of all the objects in which a handle is seen, the one wins whose route led to the most handles.

// nativeSearch says how far to look from the objects of a class.
type nativeSearch struct {
	depth, blocks int // how many pointers in a row, and in all
	isPool        bool
	isCtypes      bool
	isCffi        bool
	wasted        int // words that were read since a handle was last found
}

// mostWasted ends the search of a class's native memory. It is about 10 ms.
const mostWasted = 1 << 20

func (h *heap) searchFor(c *class) nativeSearch {
	isPool := func(name string) bool {
		return strings.HasSuffix(name, "MemoryPool") || strings.HasSuffix(name, "SVMPool")
	}
	switch {
	case c.descendsFrom("_ctypes._CData"):
		return nativeSearch{isCtypes: true}
	case strings.HasPrefix(c.lineage[0], "_cffi_backend."):
		return nativeSearch{isCffi: true}
	case slices.ContainsFunc(c.lineage, isPool):
		return nativeSearch{depth: 64, blocks: 1 << 16, isPool: true} // a tree of bins
	case c.isBuiltin() || h.word(h.field(c.address, typeAsBuffer)) != 0:
		return nativeSearch{} // an array's data may never have been written, and then has whatever was there
	}
	return nativeSearch{depth: 3, blocks: 32} // further on, the names go wrong
}

// route is a hash of a class and the offsets that lead from its object to a handle.
type route uint64

func (r route) then(offset uint64) route { return (r ^ route(offset) + 1) * record.Mixer }

// sighting is a handle that was seen from a node.
type sighting struct {
	handle uint64
	node   int32
	depth  int
	route  route
}

// These depths lose against any binding's. A pool keeps copies of the handles that it has lent. An int or a
// ctypes value owns nothing, and may only be a key or an argument.
const (
	valueDepth = 100
	poolDepth  = 101
)

// finder searches objects for handles.
type finder struct {
	*heap
	isOwned   map[uint64]bool // has every living handle
	dispatch  map[uint64]bool // the first words of the drivers' objects
	sightings []sighting      // the cheapest paths first
}

func newFinder(h *heap, handles []snapshot.Handle) *finder {
	const samples = 64
	f := &finder{heap: h, isOwned: map[uint64]bool{}, dispatch: map[uint64]bool{}}
	for i, handle := range handles {
		if handle.Dead {
			continue
		}
		f.isOwned[handle.Value] = f.isOwned[handle.Value] || handle.Owned
		if i < samples && !handle.IsPointer {
			if table := h.word(handle.Value); mayBePointer(table) {
				f.dispatch[table] = true
			}
		}
	}
	return f
}

func (f *finder) isSought(value uint64) bool { return f.isOwned[value] }

// block is native memory that an object leads to.
type block struct {
	start, size uint64
	depth       int
	route       route
}

// search notes the handles that an object has.
func (f *finder) search(object uint64, c *class, n int32) {
	if c.shape == intShape {
		f.sightings = append(f.sightings, sighting{f.number(object), n, valueDepth, 0})
	}
	if c.shape != plainShape || c.isBuiltin() {
		return
	}
	s := &c.native
	var blocks []block
	seen := map[uint64]bool{}
	look := func(word uint64, depth int, r route) {
		if !mayBePointer(word) {
			return
		}
		if isOwned, isHandle := f.isOwned[word]; isHandle {
			if s.isPool {
				depth = poolDepth
			} else if s.isCtypes {
				depth = valueDepth
			}
			if isOwned {
				f.sightings, s.wasted = append(f.sightings, sighting{word, n, depth, r}), 0
			}
		} else if depth < s.depth && len(blocks) < s.blocks && s.wasted < mostWasted && !seen[word] {
			if size := f.blockSize(word, depth); size > 0 {
				blocks, seen[word] = append(blocks, block{word, size, depth + 1, r}), true
			}
		}
	}
	if data, isData := f.dataOf(object, c); isData {
		blocks = append(blocks, data)
	}
	for offset, word := range f.unnamedWords(object, c) {
		look(word, 0, route(c.address).then(offset))
	}
	for i := 0; i < len(blocks); i++ {
		b := blocks[i]
		s.wasted += int(b.size / wordBytes)
		for index, word := range f.array(b.start, b.size/wordBytes, wordBytes) {
			look(word, b.depth, b.route.then(index*wordBytes))
		}
	}
}

const largestBlock = 1 << 20

// dataOf returns the C value of a ctypes object, or of one from cffi's new(), which may be an array of handles.
func (f *finder) dataOf(object uint64, c *class) (data block, isData bool) {
	const ctypesData, ctypesSize = 16, 40
	const cffiType, cffiData, cffiLength, cffiItemType, cffiTypeSize = 16, 24, 40, 24, 64
	data = block{depth: 1, route: route(c.address)}
	switch {
	case c.native.isCtypes:
		data.start, data.size = f.field(object, ctypesData), f.field(object, ctypesSize)
	case c.native.isCffi && strings.HasSuffix(c.lineage[0], "CDataOwn"):
		of := f.field(object, cffiType)
		data.start, data.size = f.field(object, cffiData), f.field(of, cffiTypeSize)
		if int64(data.size) < 0 { // its type has no length, as in "cl_mem[]"
			data.size = f.field(object, cffiLength) * f.field(f.field(of, cffiItemType), cffiTypeSize)
		}
	}
	return data, data.size > 0 && data.size <= largestBlock
}

// blockSize says how much to read at a pointer, by glibc's header before it. It is 0 for a Python object, which has its
// own turn, and for a driver's, which leads to all the others.
func (f *finder) blockSize(pointer uint64, depth int) uint64 {
	const alignment, flags, previousInUse, smallest, guess = 16, 7, 1, 32, 64
	if f.dispatch[f.word(pointer)] || f.classOf(pointer) != nil {
		return 0
	}
	size := f.word(pointer-wordBytes) &^ flags
	if pointer%alignment == 0 && size%alignment == 0 && size >= smallest && size <= largestBlock &&
		f.word(pointer+size-wordBytes)&previousInUse != 0 {
		return size - wordBytes
	}
	if depth == 0 {
		return guess // for other allocators
	}
	return 0
}

func (f *finder) isMissingSome() bool {
	found := f.best()
	for handle, isOwned := range f.isOwned {
		if _, isFound := found[handle]; isOwned && !isFound {
			return true
		}
	}
	return false
}

// best returns the sighting of each handle that shows its holder.
func (f *finder) best() map[uint64]sighting {
	type pair struct {
		route  route
		handle uint64
	}
	isCounted, handles := map[pair]bool{}, map[route]int{}
	for _, s := range f.sightings {
		if p := (pair{s.route, s.handle}); !isCounted[p] && s.depth != poolDepth {
			isCounted[p] = true
			handles[s.route]++
		}
	}
	chosen := map[uint64]sighting{}
	for _, s := range f.sightings {
		rival, hasRival := chosen[s.handle]
		if lead := handles[s.route] - handles[rival.route]; !hasRival || lead > 0 || lead == 0 && s.depth < rival.depth {
			chosen[s.handle] = s
		}
	}
	return chosen
}
