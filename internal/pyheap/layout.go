package pyheap

// layout has the offsets that differ between CPython's 64-bit builds. The others are constants beside their use.
// Each is named as in CPython's headers.
type layout struct {
	minor int
	// shift is added to every offset in an object, because a free-threaded build's objects have a longer head.
	shift uint64

	cachedKeys   uint64 // ht_cached_keys, in a heap type
	tupleItems   uint64 // ob_item
	ascii        uint64 // sizeof(PyASCIIObject)
	compact      uint64 // sizeof(PyCompactUnicodeObject)
	codeFile     uint64 // co_filename. co_name is next
	generator    uint64 // gi_iframe. gi_frame_state is 5 bytes before it
	frameCleared int8   // FRAME_CLEARED
	frame        frameLayout
}

// frameLayout is that of _PyInterpreterFrame, or in 3.10 of PyFrameObject.
type frameLayout struct{ previous, code, globals, localsPlus uint64 }

var layouts = map[int]layout{
	10: {10, 0, 872, 24, 48, 72, 104, 0, 0, frameLayout{24, 32, 48, 352}},
	11: {11, 0, 872, 24, 48, 72, 112, 80, 4, frameLayout{48, 32, 8, 72}},
	12: {12, 0, 880, 24, 40, 56, 112, 72, 4, frameLayout{8, 0, 24, 72}},
	13: {13, 0, 880, 24, 40, 56, 112, 72, 4, frameLayout{8, 0, 24, 72}},
	14: {14, 0, 880, 32, 40, 56, 112, 72, 4, frameLayout{8, 0, 24, 80}},
	15: {15, 0, 888, 32, 40, 56, 112, 72, 5, frameLayout{8, 0, 24, 80}},
}

func (l layout) freeThreaded() layout {
	l.shift = 16
	return l
}

// Offsets in every object, and in those of variable size.
const (
	objectType = 8
	objectHead = 16
	objectSize = 16
)
