package pyheap

import "iter"

// mostItems bounds every count that is read from the process, where it may be half written.
const mostItems = 1 << 27

// pairs yields two words at a time, such as a key and its value.
type pairs = iter.Seq2[uint64, uint64]

// length is len() of a collection.
func (h *heap) length(object uint64, s shape) uint64 {
	const setUsed = 24
	if s == setShape {
		return h.field(object, setUsed)
	}
	return h.field(object, objectSize)
}

func nothing(func(uint64, uint64) bool) {}

// items yields the indexes and the items of a list, a tuple, a set or a deque, if the object is that.
func (h *heap) items(object uint64, s shape) pairs {
	const listItems, setMask, setTable, setEntry = 24, 32, 40, 16
	switch {
	case !h.is(object, s):
		return nothing
	case s == listShape:
		return h.array(h.field(object, listItems), h.length(object, s), wordBytes)
	case s == setShape:
		return h.array(h.field(object, setTable), h.field(object, setMask)+1, setEntry)
	case s == dequeShape:
		return h.dequeItems(object)
	}
	return h.array(object+h.shift+h.tupleItems, h.length(object, s), wordBytes)
}

func (h *heap) array(start, count, stride uint64) pairs {
	return func(yield func(index, item uint64) bool) {
		for i := uint64(0); i < count && count <= mostItems && yield(i, h.word(start+i*stride)); i++ {
		}
	}
}

// dequeItems follows the blocks, each of which has a link, 64 items and another link.
func (h *heap) dequeItems(deque uint64) pairs {
	const leftBlock, leftIndex, blockItems = 24, 40, 64
	return func(yield func(index, item uint64) bool) {
		block, at := h.field(deque, leftBlock), h.field(deque, leftIndex)
		for i := range min(h.length(deque, dequeShape), mostItems) {
			if at == blockItems {
				block, at = h.word(block+(1+blockItems)*wordBytes), 0
			}
			at++
			if block == 0 || !yield(i, h.word(block+at*wordBytes)) {
				return
			}
		}
	}
}

// arrayObjects yields the items of a NumPy array of objects. A view has none of its own.
func (h *heap) arrayObjects(object uint64, c *class) pairs {
	const data, rank, dimensions, base, dtype, dtypeKind, mostDimensions = 16, 24, 32, 48, 56, 24, 64
	if !c.descendsFrom("numpy.ndarray") || h.field(object, base) != 0 ||
		byte(h.field(h.field(object, dtype), dtypeKind)) != 'O' {
		return nothing
	}
	count, axes := uint64(1), min(uint32(h.field(object, rank)), mostDimensions)
	for _, length := range h.array(h.field(object, dimensions), uint64(axes), wordBytes) {
		count *= length
	}
	return h.array(h.field(object, data), count, wordBytes)
}

// entries yields the keys and values of an object that is a dict.
func (h *heap) entries(dict uint64) pairs {
	const keys, values = 32, 40
	if !h.is(dict, dictShape) {
		return nothing
	}
	return h.table(h.field(dict, keys), h.field(dict, values))
}

// table yields the entries of a PyDictKeysObject. The values are in it, or else in a PyDictValues of their own.
func (h *heap) table(keys, values uint64) pairs {
	start, count, stride := h.keyArray(keys)
	if values != 0 && h.minor >= 13 {
		count, values = min(count, uint64(h.byte(values))), values+wordBytes // after its capacity and flags
	}
	return func(yield func(key, value uint64) bool) {
		for i, key := range h.array(start, count, stride) {
			value := h.word(start + i*stride + wordBytes)
			if values != 0 {
				value = h.word(values + i*wordBytes)
			}
			if key != 0 && value != 0 && !yield(key, value) {
				return
			}
		}
	}
}

// keyArray says where the first key is, after the hash table. An entry is a key and its value, and may start with a
// hash.
func (h *heap) keyArray(keys uint64) (start, count, stride uint64) {
	const withHash, withoutHash = 3 * wordBytes, 2 * wordBytes
	if h.minor == 10 {
		const size, entryCount, indices = 8, 32, 40
		slots := h.word(keys + size)
		width := uint64(4)
		if slots <= 0xff {
			width = 1
		} else if slots <= 0xffff {
			width = 2
		}
		return keys + indices + slots*width + wordBytes, h.word(keys + entryCount), withHash
	}
	const logIndexBytes, kind, entryCount, indices, anyKeys = 9, 10, 24, 32, 0
	start, count = keys+indices+1<<h.byte(keys+logIndexBytes), h.word(keys+entryCount)
	if h.byte(keys+kind) == anyKeys {
		return start + wordBytes, count, withHash
	}
	return start, count, withoutHash
}

// lookUp returns the value of a key that is a str, or 0.
func (h *heap) lookUp(dict uint64, name string) uint64 { return h.valueNamed(h.entries(dict), name) }

func (h *heap) valueNamed(entries pairs, name string) uint64 {
	for key, value := range entries {
		if h.field(key, objectSize) == uint64(len(name)) && h.text(key) == name {
			return value
		}
	}
	return 0
}

// attributesOf returns an object's __dict__. From 3.11 most objects get none until it is asked for, and have only
// values, whose keys are their class's. One of the two is 0.
func (h *heap) attributesOf(object uint64, c *class) (dict, values uint64) {
	const dictBefore, valuesBefore, freeThreadedDictBefore, isValid = 24, 32, 8, 3
	switch {
	case h.minor == 10 || c.flags&hasManagedDict == 0:
		if c.dictAt != 0 && c.dictAt < c.basicSize {
			dict = h.word(object + c.dictAt)
		}
		return dict, 0
	case h.shift != 0:
		dict = h.word(object - freeThreadedDictBefore)
	default:
		dict = h.word(object - dictBefore)
	}
	switch {
	case h.minor == 12 && dict%2 == 1:
		return 0, dict + 1
	case dict != 0:
		return dict, 0
	case h.minor == 11:
		return 0, h.word(object - valuesBefore)
	case h.minor >= 13 && c.flags&hasInlineValues != 0 && h.byte(object+c.basicSize+isValid) != 0:
		return 0, object + c.basicSize
	}
	return 0, 0
}

// inlineAttributes yields the names and values of what attributesOf found.
func (h *heap) inlineAttributes(c *class, values uint64) pairs {
	return h.table(h.field(c.address, h.cachedKeys), values)
}

// attribute returns one that an object has of its own, or 0.
func (h *heap) attribute(object uint64, name string) uint64 {
	c := h.classOf(object)
	if c == nil {
		return 0
	}
	dict, values := h.attributesOf(object, c)
	if values != 0 {
		return h.valueNamed(h.inlineAttributes(c, values), name)
	}
	return h.lookUp(dict, name)
}
