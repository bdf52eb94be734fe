package tracker

import (
	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/calls"
)

// A context costs a driver hundreds of megabytes, and none of that shows as bytes. So one that the program has
// released stays in the timeline's count for as long as something holds it, and a pile of those is growth.

// heldWeight is what an object adds to its site's count in the timeline while it is held.
func (o *object) heldWeight() int64 {
	if o.kind == calls.Context {
		return 1
	}
	return 0
}

// findKeeper is told of each new context. Now and then it looks whether most of the earlier ones from its site have
// been released and are held, and notes the site of an object that holds one.
func (t *Table) findKeeper(site uint32) {
	const fewest = 8
	made := t.sites[site].Made
	if made < fewest || made&(made-1) != 0 { // the look visits every object, so it is taken at powers of two
		return
	}
	held, keeper := map[*object]bool{}, uint32(0)
	for o := range t.objects.owned {
		if context := t.contextOf(o); context != nil && context.site == site && context.references == 0 {
			held[context], keeper = true, o.site
		}
	}
	if uint64(len(held)) > made-t.sites[site].Released {
		t.observed.keepers = append(t.observed.keepers, snapshot.InContext{Object: keeper, Context: site})
	}
}
