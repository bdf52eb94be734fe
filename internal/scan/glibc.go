package scan

import (
	"errors"
	"slices"
)

// This file has what the scan knows of glibc's own structures. They are in its malloc/malloc.c, malloc/arena.c and
// nptl/descr.h. Where their layout differs between versions, they are recognised by their values.

const (
	// A chunk's header is the size of the chunk before it, if that is free, and its own size with three flags.
	headerBytes   = 2 * wordBytes
	previousInUse = 1
	isMapped      = 2
	sizeFlags     = 7

	// arenaBytes is the alignment and the largest size of each heap but the main one.
	arenaBytes = 64 << 20
	// descriptorBytes is the part of struct pthread that all versions have.
	descriptorBytes = 1792
)

// mappedChunkAt returns the size of a block that has a mapping of its own and starts with this page, or 0.
func mappedChunkAt(page []uint64) uint64 {
	// The chunk's size is that of the whole mapping, or from glibc 2.43 on, that less a header.
	if rest := page[1] % pageBytes; page[0] != 0 || rest != isMapped && rest != pageBytes-headerBytes+isMapped {
		return 0
	}
	return roundUp(page[1]-isMapped, pageBytes)
}

// checkLayout tells whether a heap has been cut as the process's glibc cuts it. A block that was not recognised
// runs into its neighbours, and would make all their handles look kept.
func checkLayout(h *heap, facts processFacts) error {
	const slack = 128 << 10 // for a block's alignment, and for the largest pages
	for i, address := range facts.Samples {
		bytes := facts.SampleBytes[i]
		b, found := h.blockAt(address)
		last, _ := h.blockAt(address + bytes - 1)
		beyond, _ := h.blockAt(address + bytes + min(bytes, slack))
		if !found || b.isPlain() || b.isClosed() || last != b || beyond == b {
			return errors.New("this glibc lays out its heap in a way that the scan does not know")
		}
	}
	return nil
}

// arenaHeapAt returns the size of a thread's heap that starts with this page, or 0.
func arenaHeapAt(address uint64, page []uint64) uint64 {
	arena, size, usable := page[0], page[2], page[3]
	if address%arenaBytes != 0 || arena < arenaBytes || arena%arenaBytes >= pageBytes {
		return 0
	}
	if size%pageBytes != 0 || size > usable || usable > arenaBytes {
		return 0
	}
	return size
}

// chunkSize returns 0 if the word cannot be the size of a chunk at that address, in a heap with that end.
func chunkSize(word, chunk, end uint64) uint64 {
	size := word &^ sizeFlags
	if word&isMapped != 0 || size%unitBytes != 0 || size > end-chunk {
		return 0
	}
	return size
}

// chunkWalk cuts one heap into its chunks.
type chunkWalk struct {
	process *Process
	area    *area
	end     uint64
	next    uint64 // the address of the next header
	latest  uint64 // the start of the latest block
	// searching is set before the first chunk and after a gap. A program's own sbrk leaves a gap, and so does
	// a thread that was stopped while it split a chunk.
	searching bool
	misses    int
}

// visit takes the heap's pages in order. It clears each size that it reads, which could pass for a pointer.
func (w *chunkWalk) visit(address uint64, page []uint64) {
	if w.next < address {
		w.next, w.searching = address, true
	}
	for w.next < address+pageBytes && w.next+headerBytes < w.end {
		word := &page[(w.next-address)/wordBytes+1]
		size := chunkSize(*word, w.next, w.end)
		if size == 0 || w.searching && !w.startsChain(*word) {
			w.next, w.searching = w.next+unitBytes, true
			continue
		}
		if *word&previousInUse == 0 {
			w.area.start(w.latest, closedBlock)
		}
		w.latest = w.next + headerBytes
		w.area.pageAt(w.latest).starts.add(unitOf(w.latest))
		w.next, w.searching, *word = w.next+size, false, 0
	}
}

// startsChain reports whether a size word is followed by a few more chunks, or by the end of the heap.
func (w *chunkWalk) startsChain(word uint64) bool {
	const links, maxMisses = 4, 10_000 // each link is a system call
	if word&previousInUse == 0 || w.misses > maxMisses {
		return false
	}
	for chunk, link := w.next, 0; link < links && chunk+headerBytes < w.end; link++ {
		size := chunkSize(w.process.word(chunk+wordBytes), chunk, w.end)
		if size == 0 {
			w.misses++
			return false
		}
		chunk += size
	}
	return true
}

// stackNamedAt reads two words as a thread descriptor's record of its stack: a start and a size.
// The descriptor lies at the top of that stack, under at most the static thread-local storage.
func stackNamedAt(address, low, size, staticTLSBytes uint64) (span, bool) {
	const minStackBytes, alignmentSlack = 16 << 10, 2 * pageBytes
	stack := span{low, low + size}
	isStack := low >= pageBytes && size >= minStackBytes && stack.has(address)
	return stack, isStack && stack.high-address <= staticTLSBytes+alignmentSlack
}

// isInDescriptor checks for the pointer that a descriptor has to its own first block of thread-specific data.
func isInDescriptor(p *Process, address uint64) bool {
	before := span{address - descriptorBytes, address}
	return slices.ContainsFunc(p.words(before), before.has)
}

// threadVector returns where a thread's dynamic thread vector is. Each entry is two words, of which the first is
// a module's block of thread-local storage. Entry 0 has no module, and the one before it has the length.
func threadVector(p *Process, threadPointer uint64) span {
	const maxModules = 1 << 16
	low := p.word(threadPointer + vectorOffset)
	length := min(p.word(low-2*wordBytes), maxModules)
	return span{low, low + (length+1)*2*wordBytes}
}

// tlsBlock returns a module's thread-local storage, which is empty if the thread has never used it.
func tlsBlock(vector []uint64, m *module) span {
	const unallocated = ^uint64(0)
	at := 2 * m.facts.TLSID
	if at == 0 || at >= uint64(len(vector)) || vector[at] == 0 || vector[at] == unallocated {
		return span{}
	}
	return span{vector[at], vector[at] + m.tlsBytes}
}

// linkMaps returns where the dynamic linker has its record of each module. Every module's global offset table points
// to one, and so does each result of dlopen.
func linkMaps(p *Process, first uint64) []uint64 {
	const nextOffset, maxModules = 3 * wordBytes, 1 << 16 // see struct link_map in link.h
	var all []uint64
	for address := first; address != 0 && len(all) < maxModules; address = p.word(address + nextOffset) {
		all = append(all, address)
	}
	return all
}
