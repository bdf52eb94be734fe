package pyheap

import "iter"

// runningFrames yields the frames of every thread, the innermost first.
func (h *heap) runningFrames() iter.Seq[uint64] {
	const next, mostThreads, mostFrames = 8, 4096, 4096
	return func(yield func(uint64) bool) {
		thread := h.firstThread()
		for threads := 0; thread != 0 && threads < mostThreads; thread, threads = h.word(thread+next), threads+1 {
			frame := h.currentFrame(thread)
			for frames := 0; frame != 0 && frames < mostFrames; frames++ {
				if h.codeOf(frame) != 0 && !yield(frame) {
					return
				}
				frame = h.word(frame + h.frame.previous)
			}
		}
	}
}

// firstThread finds the PyThreadState that belongs to the interpreter and has none before it.
func (h *heap) firstThread() uint64 {
	const previous, interpreter = 0, 16
	for at := range h.stateWords() {
		if thread := h.word(at); mayBePointer(thread) && h.word(thread+interpreter) == h.state &&
			h.word(thread+previous) == 0 {
			return thread
		}
	}
	return 0
}

func (h *heap) currentFrame(thread uint64) uint64 {
	const frame, cframe, currentFrame = 24, 56, 72
	switch h.minor {
	case 10:
		return h.word(thread + frame)
	case 11:
		return h.word(h.word(thread+cframe) + wordBytes)
	case 12:
		return h.word(h.word(thread + cframe))
	}
	return h.word(thread + currentFrame)
}

// untagged turns a word of a frame into an address. From 3.14 its low bits are flags, and both mark a number.
func untagged(reference uint64) uint64 {
	const tags = 3
	if reference&tags == tags {
		return 0
	}
	return reference &^ tags
}

// codeOf returns 0 for a frame that runs no Python code.
func (h *heap) codeOf(frame uint64) uint64 {
	if code := untagged(h.word(frame + h.frame.code)); h.is(code, codeShape) {
		return code
	}
	return 0
}

func (h *heap) functionName(code uint64) string { return h.text(h.field(code, h.codeFile+wordBytes)) }

func (h *heap) isLibraryCode(code uint64) bool {
	return isLibraryFile(h.text(h.field(code, h.codeFile)))
}

// variables returns the names of a code object's variables in the order of a frame, which ends with the closure's.
func (h *heap) variables(code uint64) (names []uint64) {
	const varNames, freeVars, cellVars, localsPlusNames = 72, 80, 88, 96
	tuples := []uint64{localsPlusNames}
	if h.minor == 10 {
		tuples = []uint64{varNames, cellVars, freeVars}
	}
	for _, offset := range tuples {
		for _, name := range h.items(h.field(code, offset), tupleShape) {
			names = append(names, name)
		}
	}
	return names
}

// stackEnd returns how many words of a suspended frame are in use: its variables, and then what it is waiting for.
func (h *heap) stackEnd(frame uint64, variables int) uint64 {
	const stackTop, stackDepth, deepest = 64, 80, 1024
	var end uint64
	switch {
	case h.minor == 10:
		end = uint64(variables) + uint64(h.int32(frame+stackDepth))
	case h.minor < 14:
		end = uint64(h.int32(frame + stackTop))
	default:
		end = (h.word(frame+stackTop) - frame - h.frame.localsPlus) / wordBytes
	}
	if end-uint64(variables) > deepest { // it is running, and has not stored its depth
		return uint64(variables)
	}
	return end
}

// generatorFrame returns 0 for a generator or a coroutine that has finished.
func (h *heap) generatorFrame(generator uint64) uint64 {
	const stateBefore = 5
	if h.minor == 10 {
		return h.field(generator, objectHead)
	}
	frame := generator + h.shift + h.generator
	if int8(h.byte(frame-stateBefore)) >= h.frameCleared {
		return 0
	}
	return frame
}
