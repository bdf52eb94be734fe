package tracker

import "reflect"

// SameState compares two tables field by field, but for what they remember only to save work.
func SameState(a, b *Table) bool {
	x, y := *a, *b
	x.index.last, x.index.lastParent, x.position = y.index.last, y.index.lastParent, y.position
	return reflect.DeepEqual(x, y)
}
