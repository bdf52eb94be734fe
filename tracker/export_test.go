package tracker

import "reflect"

// SameState compares two tables field by field, but for what they remember only to save work.
func SameState(a, b *Table) bool {
	x, y := *a, *b
	x.index.last, x.index.lastParent, x.position = y.index.last, y.index.lastParent, y.position
	return reflect.DeepEqual(x, y)
}

// Waiters counts what is kept in case a user event is cancelled.
func (t *Table) Waiters() int { return len(t.waiters.list) + len(t.waiters.cancelled) }
