package pyheap

import (
	"encoding/binary"
	"iter"
	"strings"
)

// heap reads one interpreter's objects. Any address may be stale or no object at all, so nothing is taken on trust.
type heap struct {
	*memory
	layout
	state   uint64
	types   map[uint64]*class // nil for an address that is no type
	modules []module

	isLibrary map[string]bool // by the name of a module
}

// module is an entry of sys.modules.
type module struct {
	name               string
	object, attributes uint64
}

// field reads a word of an object, at its offset in the default build.
func (h *heap) field(object, offset uint64) uint64 { return h.word(object + h.shift + offset) }

// references returns an object's count, or 0 if it has been freed. An allocator puts a pointer in its place.
func (h *heap) references(object uint64) uint64 {
	if h.shift != 0 {
		const local, shared, sharedFlags = 12, 16, 2
		return uint64(uint32(h.int32(object+local))) + h.word(object+shared)>>sharedFlags
	}
	if count := h.word(object); uint16(count>>32) == 0 { // 3.14 has flags above these bits
		return uint64(uint32(count))
	}
	return 0
}

// classOf returns nil if there is no object at an address.
func (h *heap) classOf(object uint64) *class {
	if !mayBePointer(object) || h.references(object) == 0 {
		return nil
	}
	return h.class(h.field(object, objectType))
}

func (h *heap) is(object uint64, s shape) bool {
	c := h.classOf(object)
	return c != nil && c.shape == s
}

// text reads a str, up to a length that suits a name or a path. It is empty for anything else.
func (h *heap) text(object uint64) string {
	const longest, state, widthShift, isCompact, isASCII = 1024, 32, 2, 0x20, 0x40
	if !h.is(object, stringShape) {
		return ""
	}
	bits := h.byte(object + h.shift + state)
	if h.shift != 0 && h.minor >= 14 { // the first field takes a whole byte there
		bits = h.byte(object+h.shift+state+1) << widthShift
	}
	if bits&isCompact == 0 {
		return ""
	}
	length, width := int(min(h.field(object, objectSize), longest)), int(bits>>widthShift&7)
	if bits&isASCII != 0 {
		return string(h.bytes(object+h.shift+h.ascii, length))
	}
	var text strings.Builder
	for data := h.bytes(object+h.shift+h.compact, length*width); len(data) > 0; data = data[width:] {
		var character [4]byte
		copy(character[:], data[:width])
		text.WriteRune(rune(binary.LittleEndian.Uint32(character[:])))
	}
	return text.String()
}

// number reads an int of up to 60 bits that is not negative. It is 0 for anything else.
func (h *heap) number(object uint64) uint64 {
	const digitsAt, digitBits, tagBits, negative = 24, 30, 3, 2
	count := h.field(object, objectSize)
	if h.minor >= 12 {
		if count&negative != 0 {
			return 0
		}
		count >>= tagBits
	}
	switch digits := h.field(object, digitsAt); count {
	case 1:
		return uint64(uint32(digits))
	case 2:
		return uint64(uint32(digits)) | digits>>32<<digitBits
	}
	return 0
}

// stateWords yields the addresses of the words in the part of the interpreter's state that has its modules, its
// threads and the collector's lists. They move from release to release, so each is recognised by its content.
func (h *heap) stateWords() iter.Seq[uint64] {
	const searched = 10 << 10
	return func(yield func(uint64) bool) {
		for at := h.state; at < h.state+searched && yield(at); at += wordBytes {
		}
	}
}

// findModules looks for sys.modules, which is the dict in which "sys" is a module.
func (h *heap) findModules() bool {
	for at := range h.stateWords() {
		if dict := h.word(at); h.is(h.lookUp(dict, "sys"), moduleShape) {
			for key, object := range h.entries(dict) {
				h.addModule(h.text(key), object)
			}
			return true
		}
	}
	return false
}

func (h *heap) addModule(name string, object uint64) {
	if name == "" || !h.is(object, moduleShape) {
		return
	}
	attributes := h.field(object, objectHead)
	file := h.text(h.lookUp(attributes, "__file__"))
	h.isLibrary[name] = isLibraryFile(file) || file == "" && name != "__main__"
	h.modules = append(h.modules, module{name, object, attributes})
}

func isLibraryFile(path string) bool {
	return strings.Contains(path, "/lib/python3") || strings.Contains(path, "/lib64/python3") ||
		strings.Contains(path, "-packages/") || strings.HasPrefix(path, "<frozen ")
}
