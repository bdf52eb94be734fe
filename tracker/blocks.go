package tracker

import "cltrace/internal/trace/calls"

// Table.blocks lists SVM and USM blocks by their addresses, the dead ones that are still remembered
// too. A new block replaces all that it overlaps.

func (o *object) isListedBlock() bool {
	return o.kind.Family() == calls.SVM && !o.is(overlapped|displaced)
}

func (o *object) covers(pointer uint64) bool { return pointer-o.handle < max(o.bytes, 1) }

func (t *Table) listBlock(r ref, o *object) {
	last := max(o.handle, o.handle+max(o.bytes, 1)-1)
	for {
		_, other := t.blockFrom(last)
		if other == nil || other.handle < o.handle && !other.covers(o.handle) {
			break
		}
		t.blocks.Delete(other.handle)
		other.flags |= overlapped
	}
	t.blocks.Set(o.handle, r)
}

// blockFrom returns the last block that starts at or before an address.
func (t *Table) blockFrom(address uint64) (found ref, block *object) {
	t.blocks.Descend(address, func(_ uint64, r ref) bool {
		found, block = r, t.objects.at(r)
		return false
	})
	return found, block
}

// blockAt returns the record by which to judge a pointer: that of the block that it points into,
// or else that of whatever has its exact address.
func (t *Table) blockAt(pointer uint64) (ref, *object) {
	exact, o := t.search(pointer)
	if o != nil && (o.isA(calls.SVM) || o.is(unowned)) {
		return exact, o
	}
	r, block := t.blockFrom(pointer)
	if block == nil || !block.covers(pointer) {
		r, block = exact, o
	}
	if block != nil && !block.isA(calls.SVM) {
		// C allows a pointer to the end of a block, which may be where a dead one starts.
		if _, before := t.blockFrom(pointer - 1); before != nil && before.exists() && before.covers(pointer-1) {
			return 0, nil
		}
	}
	return r, block
}
