package tracker

import (
	"cmp"
	"slices"

	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/calls"
)

// Count returns the program's own references to a handle, and whether the handle is known.
func (t *Table) Count(handle uint64) (uint64, bool) {
	if _, o := t.find(handle); o != nil && !o.is(unowned) {
		return o.references, true
	}
	return 0, false
}

// Owed lists what the program owns and can safely release, newest first, which puts
// children before parents. It leaves out a mapping whose object or queue has been
// released, and SVM whose context is unknown: no valid handle is left to free them with.
func (t *Table) Owed() []snapshot.Owed {
	owned := slices.SortedFunc(t.objects.owned, func(a, b *object) int { return cmp.Compare(b.born, a.born) })
	var list []snapshot.Owed
	for _, o := range owned {
		parent, mapped := t.objects.at(o.parent).handle, t.extras.peek(o).mapped
		if o.kind == calls.Mapping {
			if !t.isOwnedSince(mapped.object, o.born) || !t.isOwnedSince(mapped.queue, o.born) {
				continue
			}
			parent = mapped.object
		} else if o.kind.Family() == calls.SVM && (o.parent == 0 || t.objects.at(o.parent).is(gone)) {
			continue
		}
		list = append(list, snapshot.Owed{
			Handle: o.handle, References: o.references, Parent: parent, Queue: mapped.queue,
			Kind: o.kind, Route: o.route,
		})
	}
	return list
}

// isOwnedSince reports whether the program owns the object that had a handle at a position.
func (t *Table) isOwnedSince(handle, position uint64) bool {
	_, o := t.find(handle)
	return o != nil && o.references > 0 && o.born < position
}
