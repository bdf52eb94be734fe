package pyheap

// step is how one object holds another.
type step struct {
	kind stepKind
	name uint64 // see the kinds
	code uint64 // of the function, for a local variable or a closure
}

type stepKind uint8

const (
	silentStep     stepKind = iota // it has no name, as from a cell to its content
	attributesStep                 // to a __dict__, whose keys are then attributes
	globalsStep                    // the same, from a function or a frame to its module's
	classStep                      // to __class__
	attributeStep                  // name is a str
	memberStep                     // name is a C string
	indexStep                      // name is the index
	valueStep                      // name is the key
	memberOfStep                   // to a dict's key, or to an item that has no index
	defaultsStep                   // to a function's tuple or dict of defaults
	closureStep                    // to a function's tuple of cells
	localStep                      // name is a str
)

// visitor is told of each word that may be a strong reference.
type visitor func(target uint64, how step)

// edges visits what an object holds. It leaves out weak references, which would give wrong names.
func (h *heap) edges(object uint64, c *class, visit visitor) {
	switch c.shape {
	case dictShape:
		for key, value := range h.entries(object) {
			visit(value, step{kind: valueStep, name: key})
			visit(key, step{kind: memberOfStep})
		}
	case listShape, tupleShape, dequeShape:
		for index, item := range h.items(object, c.shape) {
			visit(item, step{kind: indexStep, name: index})
		}
	case setShape:
		for _, item := range h.items(object, c.shape) {
			visit(item, step{kind: memberOfStep})
		}
	case functionShape:
		h.functionEdges(object, visit)
	case frameShape:
		h.frameObjectEdges(object, c, visit)
	case generatorShape:
		if frame := h.generatorFrame(object); h.minor == 10 {
			visit(frame, step{})
		} else if frame != 0 {
			h.frameEdges(frame, true, visit)
		}
	case plainShape:
		for _, word := range h.unnamedWords(object, c) {
			visit(word, step{})
		}
		for _, item := range h.arrayObjects(object, c) {
			visit(item, step{kind: memberOfStep})
		}
	}
	h.attributeEdges(object, c, visit)
}

func (h *heap) attributeEdges(object uint64, c *class, visit visitor) {
	for offset := uint64(0); len(c.members) > 0 && offset < min(c.basicSize, longestObject); offset += wordBytes {
		if name, isMember := c.members[offset]; isMember && offset != c.dictAt {
			visit(h.word(object+offset), step{kind: memberStep, name: name})
		}
	}
	if dict, values := h.attributesOf(object, c); values == 0 {
		visit(dict, step{kind: attributesStep})
	} else {
		for name, value := range h.inlineAttributes(c, values) {
			visit(value, step{kind: attributeStep, name: name})
		}
	}
	if c.flags&isHeapType != 0 {
		visit(c.address, step{kind: classStep})
	}
}

const longestObject = 4 << 10

// unnamedWords yields, with their offsets, the words of an object that are no attribute.
func (h *heap) unnamedWords(object uint64, c *class) pairs {
	return func(yield func(offset, word uint64) bool) {
		size := c.basicSize + c.itemSize*h.field(object, objectSize)
		for offset := h.shift + objectHead; offset+wordBytes <= min(size, longestObject); offset += wordBytes {
			_, isMember := c.members[offset]
			if !isMember && offset != c.dictAt && offset != c.weakListAt && !yield(offset, h.word(object+offset)) {
				return
			}
		}
	}
}

func (h *heap) functionEdges(function uint64, visit visitor) {
	const globals, code, defaults, keywordDefaults, closure = 16, 48, 56, 64, 72
	visit(h.field(function, closure), step{kind: closureStep, code: h.field(function, code)})
	visit(h.field(function, defaults), step{kind: defaultsStep})
	visit(h.field(function, keywordDefaults), step{kind: defaultsStep})
	visit(h.field(function, globals), step{kind: globalsStep})
}

// frameObjectEdges is for a frame that a traceback or a 3.10 generator has. From 3.11 such an object only points to
// the real frame, which moves into it when the function returns. Until then the thread or the generator owns that.
func (h *heap) frameObjectEdges(object uint64, c *class, visit visitor) {
	const back, real, state310, suspended310 = 16, 24, 108, -1
	if h.minor == 10 {
		visit(h.word(object+h.frame.previous), step{})
		h.frameEdges(object, int8(h.byte(object+state310)) == suspended310, visit)
		return
	}
	visit(h.field(object, back), step{})
	if frame := h.field(object, real); frame-object <= c.basicSize {
		h.frameEdges(frame, false, visit)
	}
}

// frameEdges visits a frame's variables, and for one that may be suspended also its stack.
func (h *heap) frameEdges(frame uint64, withStack bool, visit visitor) {
	code := h.codeOf(frame)
	if code == 0 {
		return
	}
	names := h.variables(code)
	end := uint64(len(names))
	if withStack {
		end = h.stackEnd(frame, len(names))
	}
	for i, reference := range h.array(frame+h.frame.localsPlus, end, wordBytes) {
		if i < uint64(len(names)) {
			visit(untagged(reference), step{kind: localStep, name: names[i], code: code})
		} else {
			visit(untagged(reference), step{})
		}
	}
	visit(h.word(frame+h.frame.globals), step{kind: globalsStep})
}
