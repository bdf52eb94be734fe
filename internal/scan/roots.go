package scan

import (
	"path/filepath"
	"slices"
	"strings"

	"cltrace/internal/table/snapshot"
)

// root is words from which the search starts.
type root struct {
	holder snapshot.Holder // of the first word
	words  []uint64
	// doubtful words may be left over from a driver's work, or be the driver's own.
	doubtful bool
	address  uint64 // of the first word, if they are a stack's
}

func (im *image) addGlobals(p *Process) {
	for _, m := range im.modules {
		isLibc := m.is(traitLibc) && m.tlsBytes > 0 // the dynamic linker has the trait too, but no errno
		if m.owner == ownedBySystem && !isLibc {
			continue
		}
		for _, segment := range m.data {
			// Whole pages are read, so that untouched parts of a large array can be skipped.
			p.eachTouched(segment.pages(), func(address uint64, page []uint64) {
				part := segment.within(span{address, address + pageBytes}).aligned()
				words := page[(part.low-address)/wordBytes:][:part.size()/wordBytes]
				if isLibc {
					im.keepEntrusted(words)
				}
				im.addModuleData(m, snapshot.GlobalRoot, part.low-m.facts.Bias, words)
			})
		}
	}
}

// keepEntrusted clears those of the C library's words that cannot be the program's, as hsearch's table or the argument
// of an exit handler is. That leaves handles and the starts of blocks. malloc's own lists point to the chunks' headers.
func (im *image) keepEntrusted(words []uint64) {
	for i, word := range words {
		b, found := im.heap.blockAt(word)
		if isStart := found && word == b.start() && !b.isPlain(); !isStart && im.handles.find(word) == nil {
			words[i] = 0
		}
	}
}

func (im *image) addModuleData(m *module, kind snapshot.Root, address uint64, words []uint64) {
	switch {
	case !slices.ContainsFunc(words, func(word uint64) bool { return word != 0 }):
	case m.owner == ownedByDriver:
		im.driverData = append(im.driverData, words...)
	default:
		holder := snapshot.Holder{Root: kind, Module: m.Module, Address: address}
		im.roots = append(im.roots, root{holder, slices.Clone(words), m.owner != ownedByProgram, 0})
	}
}

func (im *image) addDoubtful(kind snapshot.Root, words []uint64) {
	im.roots = append(im.roots, root{snapshot.Holder{Root: kind}, words, true, 0})
}

// addThreads adds the registers, stacks and thread-local storage of the program's threads.
func (im *image) addThreads(p *Process, facts processFacts, all mappings, stopped []thread, moment Moment) {
	// The exiting thread is taken as it was when it called exit. The frames below have leftovers of the whole run.
	exiting := thread{
		stackPointer: facts.StackPointer, threadPointer: facts.ThreadPointer, registers: facts.Registers[:],
	}
	if moment != Running {
		im.addThread(p, facts, all, exiting)
	}
	for _, t := range stopped {
		// A thread that the kernel runs for the process, as for io_uring, has no stack.
		if (moment == Running || t.threadPointer != facts.ThreadPointer) && all.at(t.stackPointer).readable {
			im.addThread(p, facts, all, t)
		}
	}
}

func (im *image) addThread(p *Process, facts processFacts, all mappings, t thread) {
	start := t.threadPointer + facts.Descriptor - facts.ThreadPointer
	descriptor := span{start, start + descriptorBytes}
	described := p.words(descriptor)
	static := staticTLS(t.threadPointer, facts.StaticTLSBytes)
	vector := threadVector(p, t.threadPointer)
	own, isMain := ownStack(descriptor, described, facts, all)
	if isMain {
		im.heap.closeSystemMemory([]uint64{t.threadPointer, descriptor.low, vector.low})
	} else {
		// The descriptor and the static storage take the top of the stack.
		own.high = min(own.high-facts.StaticTLSBytes, descriptor.low)
	}
	// These lead to the drivers' thread-local storage and to cltrace's.
	for _, s := range []span{descriptor, static, vector} {
		im.heap.forget(s)
	}
	if !isMain && t.threadPointer != facts.ThreadPointer && im.modules.isDriversThread(p, described) {
		return
	}

	im.addDoubtful(snapshot.StackRoot, t.registers)
	for _, frames := range livingFrames(all, own, t.stackPointer) {
		holder := snapshot.Holder{Root: snapshot.StackRoot}
		im.roots = append(im.roots, root{holder, p.words(frames), true, frames.aligned().low})
	}
	named := im.addThreadLocals(p, p.words(vector), t.threadPointer-facts.ThreadPointer)
	for _, rest := range static.without(named) {
		im.addDoubtful(snapshot.ThreadDataRoot, p.words(rest))
	}
	im.addDoubtful(snapshot.ThreadDataRoot, described)
}

// livingFrames returns where the frames are of a thread that was started on a given stack.
func livingFrames(all mappings, own span, stackPointer uint64) []span {
	if stackPointer == 0 { // see AtShutdown
		return nil
	}
	if own.has(stackPointer) {
		return []span{{stackPointer, own.high}}
	}
	// It is on a coroutine's or a signal's stack, and how much of its own is in use is unknown.
	const otherStackBytes = 64 << 10
	other := span{stackPointer, stackPointer + otherStackBytes}.within(all.at(stackPointer).span)
	return []span{other, own}
}

// addThreadLocals adds each module's block on one thread, and returns where the blocks are.
// Shift is how far this thread's static storage lies from the exiting thread's.
func (im *image) addThreadLocals(p *Process, vector []uint64, shift uint64) []span {
	var blocks []span
	for _, m := range im.modules {
		block := tlsBlock(vector, m)
		if m.is(traitOwn) {
			// A thread's vector may lack a static block that was loaded late, and ours has the latest call's handle.
			block = span{m.facts.TLSBlock + shift, m.facts.TLSBlock + shift + m.tlsBytes}
		}
		if m.owner != ownedBySystem {
			im.addModuleData(m, snapshot.ThreadLocalRoot, block.aligned().low-block.low, p.words(block))
		}
		blocks = append(blocks, block)
	}
	sortSpans(blocks)
	return blocks
}

// ownStack returns the stack that a thread was started on. Only the main thread's descriptor names none.
func ownStack(descriptor span, words []uint64, facts processFacts, all mappings) (stack span, isMain bool) {
	for i := range len(words) - 1 {
		stack, isStack := stackNamedAt(descriptor.low+uint64(i)*wordBytes, words[i], words[i+1], facts.StaticTLSBytes)
		if isStack && all.at(stack.low).size() > 0 {
			return stack, false
		}
	}
	for _, m := range all {
		if m.name == "[stack]" {
			stack = m.span
		}
	}
	return stack, true
}

// isDriversThread goes by the function that the thread was started with, which its descriptor has before its argument.
// For a std::thread that is in the C++ library, and the argument is an object of a class from the thread's maker.
func (all modules) isDriversThread(p *Process, descriptor []uint64) bool {
	for i, word := range descriptor[:len(descriptor)-1] {
		if word == 0 {
			continue
		}
		maker := all.withCode(word)
		if maker != nil && strings.HasPrefix(filepath.Base(maker.Path), "libstdc++") {
			virtualTable := p.word(descriptor[i+1])
			maker = all.withAddress(virtualTable)
		}
		if maker != nil && maker.owner != ownedBySystem {
			return maker.owner != ownedByProgram
		}
	}
	return false
}
