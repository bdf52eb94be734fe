package tracker

import (
	"cltrace/internal/trace/calls"
	"cltrace/internal/trace/record"
)

// This file has the reasons why the use of a gone object may still be right.

// isExempt reports whether a handle may be good, although its record says that it is not.
func (t *Table) isExempt(o *object, family calls.Kind) bool {
	return o.is(unowned|keptByDriver) || t.mappings.objects[o.handle] > 0 || t.mayBeAnother(o, family) ||
		t.isHeldByCallback(o)
}

// isHeldByCallback reports whether a running callback was given the object, or one that may keep it alive.
func (t *Table) isHeldByCallback(o *object) bool {
	for handle := range t.inCallback {
		_, held := t.search(handle)
		for held != nil && held.handle != o.handle && held.parent != 0 {
			held = t.parentOf(held)
		}
		// A callback may run long after its object's release, when the record of that or of a parent is forgotten.
		// And no gone context remembers its sub-devices.
		isUnknown := held == nil || held.is(unowned)
		if held != nil && held.handle == o.handle || o.kind == calls.Device ||
			isUnknown && (o.kind == calls.Queue || o.kind == calls.Context || o.kind == calls.Buffer) {
			return true
		}
	}
	return false
}

// parentOf returns the record of an object's parent, even if either is gone. It returns nil once the parent has been
// forgotten, or its address has been used again.
func (t *Table) parentOf(o *object) *object {
	if parent := t.objects.at(o.parent); parent.is(inUse) && !parent.is(displaced) && parent.born < o.born {
		return parent
	}
	return nil
}

// markKeptByDriver exempts an object for good, and with it all that it keeps alive. The object may be nil.
func (t *Table) markKeptByDriver(o *object) {
	for ; o != nil; o = t.parentOf(o) {
		o.flags |= keptByDriver
	}
}

// noteChildOf is told of a handle from which a call may make a new object. If only a callback keeps the handle alive,
// the new object will do so afterwards.
func (t *Table) noteChildOf(handle uint64) {
	if _, o := t.search(handle); o != nil && t.isHeldByCallback(o) {
		t.markKeptByDriver(o)
	}
}

// lend takes in a sign that the driver has a handle alive, or lets the program use it.
func (t *Table) lend(l record.Lend) {
	_, o := t.find(l.Handle)
	switch record.Loan(l.Loan) {
	case record.LoanQuery:
		if o != nil && o.is(gone) {
			o.flags |= keptByDriver
		}
	case record.LoanLasting:
		t.markKeptByDriver(o)
		t.loseCallback(o)
	case record.LoanCallbackBegins:
		t.inCallback[l.Handle]++
	case record.LoanCallbackEnds:
		decrement(t.inCallback, l.Handle)
	}
}

// decrement takes one from a count, and drops the key with the last.
func decrement[K comparable](counts map[K]uint64, key K) {
	if counts[key] > 1 {
		counts[key]--
	} else {
		delete(counts, key)
	}
}
