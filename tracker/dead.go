package tracker

// deadKept is how many gone objects are remembered. A release or a use of an older one
// counts as that of an unknown handle, and is not an error.
const deadKept = 1 << 16

// rememberDead puts a gone record in the queue of those to be forgotten. A record whose address
// comes back keeps its position, so a loop that reuses a few addresses never touches the queue.
func (t *Table) rememberDead(r ref, o *object) {
	if o.flags&queued != 0 {
		o.flags |= diedAgain
	} else {
		t.enqueueDead(r, o)
	}
}

func (t *Table) enqueueDead(r ref, o *object) {
	if o.pins > 0 {
		return // unpin brings it here again
	}
	if o.is(displaced) && o.children == 0 {
		t.objects.remove(r) // nothing can find it
		return
	}
	o.flags |= queued
	t.dead = append(t.dead, r)
	for len(t.dead) > deadKept {
		t.forgetOldest()
	}
}

func (t *Table) forgetOldest() {
	r := t.dead[0]
	t.dead = t.dead[1:]
	switch o := t.objects.at(r); {
	case !o.is(gone) || o.isReferredTo():
		o.flags &^= queued | diedAgain
	case o.is(diedAgain):
		o.flags &^= diedAgain
		t.dead = append(t.dead, r)
	default:
		if !o.is(displaced) {
			t.index.remove(o.handle, r)
		}
		if o.isListedBlock() {
			t.blocks.Delete(o.handle)
		}
		t.objects.remove(r)
	}
}
