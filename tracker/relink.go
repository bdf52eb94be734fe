package tracker

import (
	"cmp"
	"slices"

	"cltrace/internal/trace/calls"
	"cltrace/internal/trace/wire"
)

// relink rebuilds what a checkpoint leaves out: kinds, counts of children, the indexes, the blocks and the open
// mappings. It rejects objects that do not fit together.
func (t *Table) relink(in *wire.Codec) {
	for id, site := range t.sites {
		t.siteIDs[siteKey{site.CallSite, site.Kind}] = uint32(id)
	}
	t.index = newIndex(int(t.objects.size))
	inQueue := make([]bool, t.objects.size)
	for _, r := range t.dead {
		in.Check(!inQueue[r] && t.objects.at(r).is(queued), "its queue of dead objects is wrong")
		inQueue[r] = true
	}
	var open []ref
	for r := ref(1); r < t.objects.size && in.Err() == nil; r++ {
		o := t.objects.at(r)
		switch {
		case o.flags == 0:
			t.objects.free = append(t.objects.free, r)
		case !in.Check(t.relinkObject(o) && o.is(queued) == inQueue[r], "an object contradicts itself"):
		case o.kind == calls.Mapping:
			open = append(open, r)
		case !o.is(displaced):
			other, _ := t.find(o.handle)
			in.Check(other == 0, "two objects have one handle")
			t.index.insert(r, o)
			if o.isListedBlock() {
				t.blocks.Set(o.handle, r)
			}
		}
	}
	slices.SortFunc(open, func(a, b ref) int { return cmp.Compare(t.objects.at(a).born, t.objects.at(b).born) })
	for _, r := range open {
		t.mappings.add(r, t.objects.at(r).handle, t.extras.peek(t.objects.at(r)).mapped)
	}
}

func (t *Table) relinkObject(o *object) (sound bool) {
	if !o.is(inUse) || o.is(gone) && o.references > 0 || o.is(displaced|unowned) && !o.is(gone) ||
		o.is(revived) && o.references == 0 {
		return false
	}
	if o.is(unowned) {
		return o.flags&(unset|stranded) == 0
	}
	if int(o.site) >= len(t.sites) {
		return false
	}
	o.kind = t.sites[o.site].Kind
	if o.hasKernelName() && int(o.detail) >= len(t.names.text) || o.is(unset) && o.kind != calls.Event ||
		o.kind == calls.Mapping && (o.flags != inUse || o.references != 1) {
		return false
	}
	if o.is(gone) {
		return o.extra == 0
	}
	for _, parent := range t.extras.peek(o).parents {
		if !t.relinkParent(parent, o) {
			return false
		}
	}
	return o.parent == 0 || t.relinkParent(o.parent, o)
}

func (t *Table) relinkParent(parent ref, child *object) bool {
	p := t.objects.at(parent)
	p.children++
	isMapping := int(p.site) < len(t.sites) && t.sites[p.site].Kind == calls.Mapping
	return p.is(inUse) && !p.is(unowned) && !isMapping && p.born < child.born
}
