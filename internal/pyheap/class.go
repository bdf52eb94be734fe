package pyheap

import (
	"slices"
	"strings"
)

// shape says how the objects of a class are read.
type shape uint8

const (
	// plainShape is all that has no case of its own. Each of its words may be an object, a handle or a native pointer.
	plainShape shape = iota
	emptyShape       // it holds nothing, as a float or a weak reference
	stringShape
	intShape
	codeShape
	dictShape
	listShape
	tupleShape
	setShape
	dequeShape
	typeShape
	moduleShape
	functionShape
	frameShape
	generatorShape
)

// shapes has the built-in classes that need a case, by tp_name. Their subclasses are read in the same way.
var shapes = map[string]shape{
	"str": stringShape, "int": intShape, "code": codeShape, "dict": dictShape, "frozendict": dictShape,
	"list": listShape, "tuple": tupleShape, "set": setShape, "frozenset": setShape, "collections.deque": dequeShape,
	"type": typeShape, "module": moduleShape, "function": functionShape, "frame": frameShape,
	"generator": generatorShape, "coroutine": generatorShape, "async_generator": generatorShape,

	"float": emptyShape, "complex": emptyShape, "bytes": emptyShape, "bytearray": emptyShape, "NoneType": emptyShape,
	"weakref": emptyShape, "weakproxy": emptyShape, "weakcallableproxy": emptyShape, // as 3.10 calls them
	"weakref.ReferenceType": emptyShape, "weakref.ProxyType": emptyShape, "weakref.CallableProxyType": emptyShape,
	"wrapper_descriptor": emptyShape, "method_descriptor": emptyShape, "getset_descriptor": emptyShape,
	"member_descriptor": emptyShape,
}

func (s shape) holdsNothing() bool { return s >= emptyShape && s <= codeShape }
func (s shape) isCollection() bool { return s >= dictShape && s <= dequeShape }

// Offsets in PyTypeObject, and some of its flags.
const (
	typeName      = 24
	typeBasicSize = 32
	typeItemSize  = 40
	typeAsBuffer  = 160
	typeFlags     = 168
	typeWeakList  = 208
	typeMembers   = 240
	typeBase      = 256
	typeDict      = 264
	typeDictAt    = 288

	hasInlineValues = 1 << 2
	hasManagedDict  = 1 << 4
	isHeapType      = 1 << 9
	isTypeSubclass  = 1 << 31
)

// class is what is known of a type.
type class struct {
	address             uint64
	lineage             []string // its tp_name and those of its bases
	shape               shape
	flags               uint64
	basicSize, itemSize uint64
	dictAt, weakListAt  uint64            // offsets in its objects; other values match none
	members             map[uint64]uint64 // the addresses of the names of the fields that are objects, by offset
	native              nativeSearch
}

// name is the class's name without its module.
func (c *class) name() string { return c.lineage[0][strings.LastIndexByte(c.lineage[0], '.')+1:] }

// isBuiltin is true of the classes that the language itself has, such as a cell or an exception.
func (c *class) isBuiltin() bool { return c.flags&isHeapType == 0 && c.name() == c.lineage[0] }

func (c *class) descendsFrom(name string) bool { return slices.Contains(c.lineage, name) }

// class returns nil if there is no type at an address.
func (h *heap) class(address uint64) *class {
	if !mayBePointer(address) {
		return nil
	}
	c, isKnown := h.types[address]
	if !isKnown {
		if h.isType(address) {
			c = h.readClass(address)
		}
		h.types[address] = c
	}
	return c
}

// isType follows the types of types, which end at `type`, the one object that is its own type.
func (h *heap) isType(address uint64) bool {
	const mostMetaclasses = 4
	for range mostMetaclasses {
		meta := h.field(address, objectType)
		if !mayBePointer(meta) || h.field(meta, typeFlags)&isTypeSubclass == 0 {
			return false
		}
		if meta == address {
			return h.cString(h.field(address, typeName)) == "type"
		}
		address = meta
	}
	return false
}

func (h *heap) readClass(address uint64) *class {
	const mostBases = 64
	c := &class{
		address: address, flags: h.field(address, typeFlags), members: map[uint64]uint64{},
		basicSize: h.field(address, typeBasicSize), itemSize: h.field(address, typeItemSize),
		dictAt: h.field(address, typeDictAt), weakListAt: h.field(address, typeWeakList),
	}
	for base := address; base != 0 && len(c.lineage) < mostBases; base = h.field(base, typeBase) {
		name := h.cString(h.field(base, typeName))
		c.lineage = append(c.lineage, name)
		// A user's class may have a built-in's name, but not one with a dot.
		if s, found := shapes[name]; found && (h.field(base, typeFlags)&isHeapType == 0 || strings.Contains(name, ".")) {
			c.shape = s
			break // its members are left to the shape's case
		}
		h.readMembers(c, h.field(base, typeMembers))
	}
	c.native = h.searchFor(c)
	return c
}

// readMembers reads an array of PyMemberDef, which is where __slots__ go.
func (h *heap) readMembers(c *class, array uint64) {
	const size, sort, offset, object, objectOrUnset, most = 40, 8, 16, 6, 16, 1024
	for at := array; h.word(at) != 0 && at < array+most*size; at += size {
		if s := h.int32(at + sort); s == object || s == objectOrUnset {
			c.members[h.word(at+offset)] = h.word(at)
		}
	}
}

// isLibraryClass is true of a class that is neither the user's nor the language's.
func (h *heap) isLibraryClass(c *class) bool {
	if c.flags&isHeapType == 0 {
		return !c.isBuiltin()
	}
	return h.isLibrary[h.homeOf(c)] || c.name() != c.lineage[0]
}

// homeOf names the module in which a class was written.
func (h *heap) homeOf(c *class) string {
	return h.text(h.lookUp(h.field(c.address, typeDict), "__module__"))
}
