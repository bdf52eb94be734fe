package tracker

import (
	"slices"

	"github.com/tidwall/btree"

	"cltrace/internal/trace/calls"
	"cltrace/internal/trace/record"
)

// mapKey names mappings. Several can share one, because each map needs its own unmap
// even when all return the same pointer. The object is 0 for SVM.
type mapKey struct{ object, pointer uint64 }

type mapped struct {
	object, queue uint64
	inside        bool // an SVM pointer that is not the start of a block
}

type mappings struct {
	open    map[mapKey][]ref // oldest first
	inside  map[uint64]bool
	objects map[uint64]uint64 // how many keys of open have each memory object
	// byPointer has those memory objects by each key's pointer.
	byPointer btree.Map[uint64, []uint64]
}

func newMappings() mappings {
	return mappings{open: map[mapKey][]ref{}, inside: map[uint64]bool{}, objects: map[uint64]uint64{}}
}

func (m *mappings) add(r ref, pointer uint64, what mapped) {
	key := mapKey{what.object, pointer}
	if len(m.open[key]) == 0 && key.object != 0 {
		m.objects[key.object]++
		others, _ := m.byPointer.Get(pointer)
		m.byPointer.Set(pointer, append(others, key.object))
	}
	m.open[key] = append(m.open[key], r)
	if what.inside {
		m.inside[pointer] = true
	}
}

func (t *Table) applyMap(position uint64, m record.Map) bool {
	if _, valid := callSiteOf(m.Site); !valid {
		return false
	}
	if m.Object == 0 && !t.needsUnmap(m.Pointer) {
		return true
	}
	r := t.objects.add()
	o := t.objects.at(r)
	*o = object{handle: m.Pointer, born: position, flags: inUse}
	t.start(o, m.Site, calls.Mapping, 0, m.When)
	if parent, p := t.existing(m.Object); p != nil && t.isHeldByMappings(p) && p.adopt(o) {
		o.parent = parent
	}
	block, _ := t.existing(m.Pointer)
	what := mapped{object: m.Object, queue: m.Queue, inside: m.Object == 0 && block == 0}
	t.extras.of(o).mapped = what
	t.mappings.add(r, m.Pointer, what)
	return true
}

const fineGrainBuffer = 1 << 10 // CL_MEM_SVM_FINE_GRAIN_BUFFER

var unifiedSVMAlloc = calls.Named("clSVMAllocWithPropertiesKHR") // whose flags do not tell the grain

// needsUnmap reports whether a pointer is known to be into coarse-grain SVM. A map of
// fine-grain SVM, of USM or of the program's own memory only synchronizes.
func (t *Table) needsUnmap(pointer uint64) bool {
	_, block := t.blockAt(pointer)
	return block != nil && block.exists() && block.kind == calls.SVM && block.detail&fineGrainBuffer == 0 &&
		t.sites[block.site].Call() != unifiedSVMAlloc
}

// isHeldByMappings reports whether an open mapping is known to keep a memory object alive. OpenCL does not say.
// PoCL's do, and those of Intel's runtime, rusticl and Oclgrind do not.
func (t *Table) isHeldByMappings(o *object) bool {
	context := t.contextOf(o)
	return context != nil &&
		record.Trim(t.extras.peek(context).details[record.KeyPlatform]) == "Portable Computing Language"
}

// unmap closes the mapping that was opened closest to it in the call tree, among the newest few.
func (t *Table) unmap(u record.Unmap) {
	const considered = 8
	key := mapKey{u.Object, u.Pointer}
	open := t.mappings.open[key]
	if len(open) == 0 {
		return
	}
	stack, _, _ := record.SplitSite(u.Site)
	best, bestShared := 0, -1
	for i := max(0, len(open)-considered); i < len(open); i++ {
		if shared := t.sharedCallers(stack, t.sites[t.objects.at(open[i]).site].Stack()); shared >= bestShared {
			best, bestShared = i, shared
		}
	}
	if callSite, valid := callSiteOf(u.Site); valid {
		t.markReleased(t.objects.at(open[best]), callSite, t.position)
	}
	t.closeMapping(key, best)
}

// closeMapping closes one of those that are open with a key.
func (t *Table) closeMapping(key mapKey, index int) {
	open := t.mappings.open[key]
	t.letGo(open[index], t.objects.at(open[index]))
	t.mappings.open[key] = slices.Delete(open, index, index+1)
	if len(open) == 1 {
		t.closeMappings(key)
	}
}

func (t *Table) sharedCallers(one, other uint32) int {
	var buffers [2][64]uint64
	a, b, shared := t.stacks.Get(one, buffers[0][:]).Frames, t.stacks.Get(other, buffers[1][:]).Frames, 0
	for shared < min(len(a), len(b)) && a[len(a)-1-shared] == b[len(b)-1-shared] {
		shared++
	}
	return shared
}

func (t *Table) closeMappings(key mapKey) {
	for _, r := range t.mappings.open[key] {
		t.letGo(r, t.objects.at(r))
	}
	delete(t.mappings.open, key)
	if key.object == 0 {
		delete(t.mappings.inside, key.pointer)
	} else {
		decrement(t.mappings.objects, key.object)
		all, _ := t.mappings.byPointer.Delete(key.pointer)
		if all = slices.DeleteFunc(all, func(object uint64) bool { return object == key.object }); len(all) > 0 {
			t.mappings.byPointer.Set(key.pointer, all)
		}
	}
}

// dropMappingsOf closes the mappings of an SVM block that is being freed. They keep
// nothing alive, and the C++ bindings' allocator leaves them open as a matter of course.
func (t *Table) dropMappingsOf(block *object) {
	t.closeMappings(mapKey{0, block.handle})
	var inside []uint64
	for pointer := range t.mappings.inside {
		if pointer-block.handle < block.bytes {
			inside = append(inside, pointer)
		}
	}
	slices.Sort(inside)
	for _, pointer := range inside {
		t.closeMappings(mapKey{0, pointer})
	}
}
