package tracker

// gravesKept is how many gone objects are remembered. A release of an older one
// counts as that of an unknown handle, and is not an error.
const gravesKept = 1 << 16

// graves is a queue of records that have been gone. A record whose address comes back
// keeps its place, so a loop that reuses a few addresses never touches the queue.
type graves struct {
	queue []ref
}

func (t *Table) bury(r ref, o *object) {
	if o.is(inGraves) {
		o.flags |= diedAgain
	} else {
		t.enqueueGrave(r, o)
	}
}

func (t *Table) enqueueGrave(r ref, o *object) {
	o.flags |= inGraves
	t.graves.queue = append(t.graves.queue, r)
	for len(t.graves.queue) > gravesKept {
		t.forgetOldest()
	}
}

func (t *Table) forgetOldest() {
	r := t.graves.queue[0]
	t.graves.queue = t.graves.queue[1:]
	switch o := t.objects.at(r); {
	case !o.is(gone) || o.children > 0:
		o.flags &^= inGraves | diedAgain
	case o.is(diedAgain):
		o.flags &^= diedAgain
		t.graves.queue = append(t.graves.queue, r)
	default:
		if !o.is(displaced) {
			t.index.remove(o.handle, r)
		}
		t.objects.remove(r)
	}
}
