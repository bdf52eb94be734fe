package tracker

import (
	"fmt"
	"maps"
	"slices"

	"cltrace/internal/table/snapshot"
)

// ancestors works out which groups of leaks keep each object alive.
type ancestors struct {
	table *Table
	first []uint32 // by ref: a group plus 1. Most objects are kept by one at most
	more  map[ref]map[uint32]bool
	todo  []ref
}

func newAncestors(t *Table) *ancestors {
	return &ancestors{table: t, first: make([]uint32, t.objects.size), more: map[ref]map[uint32]bool{}}
}

// mark notes a group on every ancestor of one of its objects. It goes on through
// ancestors that are leaks themselves, because fixing only those would free nothing.
func (a *ancestors) mark(o *object, group uint32) {
	a.visitParents(o)
	for len(a.todo) > 0 {
		r := a.todo[len(a.todo)-1]
		a.todo = a.todo[:len(a.todo)-1]
		if p := a.table.objects.at(r); !p.is(gone) && a.add(r, group) {
			a.visitParents(p)
		}
	}
}

func (a *ancestors) visitParents(o *object) {
	if o.parent != 0 {
		a.todo = append(a.todo, o.parent)
	}
	a.todo = append(a.todo, a.table.extras.peek(o).parents...)
}

func (a *ancestors) add(r ref, group uint32) (isNew bool) {
	switch {
	case a.first[r] == 0:
		a.first[r] = group + 1
	case a.first[r] == group+1 || a.more[r][group]:
		return false
	case a.more[r] == nil:
		a.more[r] = map[uint32]bool{group: true}
	default:
		a.more[r][group] = true
	}
	return true
}

// groups returns the released objects among those marked.
func (a *ancestors) groups() []snapshot.Held {
	type key struct {
		site, first uint32
		storage     snapshot.Storage
		more        string
	}
	var groups []snapshot.Held
	ids := map[key]int{}
	for r, first := range a.first {
		o := a.table.objects.at(ref(r))
		if first == 0 || o.references > 0 {
			continue
		}
		k := key{site: o.site, first: first, storage: a.table.storageOf(o)}
		var more []uint32
		if set := a.more[ref(r)]; set != nil {
			more = slices.Sorted(maps.Keys(set))
			k.more = fmt.Sprint(more)
		}
		id, known := ids[k]
		if !known {
			id, ids[k] = len(groups), len(groups)
			groups = append(groups, snapshot.Held{Site: o.site, Storage: k.storage, Holders: append(more, first-1)})
		}
		groups[id].Count++
		groups[id].Bytes += o.bytes
	}
	return groups
}
