package tracker

import (
	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/calls"
	"cltrace/internal/trace/record"
)

func (t *Table) applyCount(what record.Type, c record.Retain) bool {
	callSite, valid := callSiteOf(c.Site)
	switch {
	case !valid:
	case c.Handle == 0:
		t.doubt(0, nil, familyOf(callSite), callSite, 1)
	case what == record.TypeRetain:
		t.retain(c.Handle, callSite)
	case what == record.TypeRelease:
		t.release(c.Handle, callSite)
	default:
		t.refuse(c.Handle, callSite)
	}
	return valid
}

func familyOf(callSite snapshot.CallSite) calls.Kind {
	return calls.Table[callSite.Call()].Kind.Family()
}

// isCountedBy reports whether a retain or a release acts on this record, which may be nil.
func (o *object) isCountedBy(callSite snapshot.CallSite) bool {
	return o != nil && !o.is(unowned) && o.kind.Family() == familyOf(callSite)
}

// retain has a shortcut, repeatSteps, which must do the same.
func (t *Table) retain(handle uint64, callSite snapshot.CallSite) {
	_, o := t.find(handle)
	t.countIf(t.wrongRetain(o, callSite))
	if !o.isCountedBy(callSite) {
		t.doubt(handle, o, familyOf(callSite), callSite, 1)
		t.inherited.note(handle, callSite, 1)
		return
	}
	if o.is(gone) && t.unknownCalledSince(o) {
		return
	}
	o.flags &^= revived | overReleased
	history := &t.extras.of(o).history
	if o.references > 0 {
		o.references++
	} else {
		if len(history.steps) == 0 && o.released != 0 {
			history.add(o.released)
		}
		t.revive(o)
		o.flags |= revived
	}
	history.add(callSite)
}

// wrongRetain judges a retain as it would any use. The record at the handle's address may be nil.
func (t *Table) wrongRetain(o *object, callSite snapshot.CallSite) (snapshot.Misuse, bool) {
	if o == nil || o.isA(familyOf(callSite)) || t.TraceVersion < 3 {
		return snapshot.Misuse{}, false
	}
	misuse, isWrong := t.misuseOf(o, familyOf(callSite), snapshot.Argument{})
	misuse.Fault, misuse.At = snapshot.RetainAfterRelease, callSite
	return misuse, isWrong
}

// countRefusedRetain counts a retain that passed for right, until the driver refused it or died in it.
func (t *Table) countRefusedRetain(o *object, callSite snapshot.CallSite, life, earlier snapshot.Life) {
	if _, wasCounted := t.wrongRetain(o, callSite); !wasCounted {
		t.errors[snapshot.Misuse{Fault: snapshot.RetainAfterRelease, At: callSite, Life: life, Earlier: earlier}]++
	}
}

// release has two shortcuts, releaseLast and repeatSteps, which must do the same.
func (t *Table) release(handle uint64, callSite snapshot.CallSite) {
	r, o := t.find(handle)
	if !o.isCountedBy(callSite) {
		t.doubt(handle, o, familyOf(callSite), callSite, 1)
		t.inherited.note(handle, callSite, 1)
		t.releaseUnknown(handle, callSite)
		return
	}
	o.flags &^= revived | overReleased
	if o.references == 0 {
		t.forgiveSecondFree(r, o)
	}
	if o.references == 0 {
		o.flags |= overReleased
		if family := familyOf(callSite); t.mayBeAnother(o, family) {
			t.unseen[family]++
			return
		}
		t.countError(snapshot.Misuse{Fault: snapshot.OverRelease, At: callSite, Life: o.life(), Earlier: o.earlier})
		return
	}
	if history := &t.extras.peek(o).history; len(history.steps) > 0 {
		history.add(callSite)
	}
	o.references--
	if o.references > 0 {
		return
	}
	if o.released == 0 {
		o.unknownCalls = t.unknowns.returned
	}
	o.released = callSite
	t.markReleased(o, callSite, t.position)
	if o.is(unset) && o.detail > 0 {
		t.strand(o)
	}
	if o.kind.Family() == calls.SVM {
		t.dropMappingsOf(o)
		t.judgeBlockFree(o, callSite)
	}
	t.letGo(r, o)
}

// releaseUnknown is an error only if the address last belonged to an object of the released kind.
func (t *Table) releaseUnknown(handle uint64, callSite snapshot.CallSite) {
	_, o := t.find(handle)
	switch family := familyOf(callSite); {
	case o != nil && o.is(unowned), family == calls.Device: // root devices are never created
	case o != nil && t.wasOf(o.earlier, family) && !t.mayBeAnother(o, family):
		t.countError(snapshot.Misuse{Fault: snapshot.OverRelease, At: callSite, Life: o.earlier})
	default:
		t.unseen[family]++
	}
}

func (t *Table) wasOf(life snapshot.Life, family calls.Kind) bool {
	return life.Site != 0 && t.sites[life.Site-1].Kind.Family() == family
}

// refuse takes back a retain or a release that the driver turned down.
func (t *Table) refuse(handle uint64, callSite snapshot.CallSite) {
	r, o := t.find(handle)
	isRelease := snapshot.Step{CallSite: callSite}.IsRelease()
	if !o.isCountedBy(callSite) {
		t.inherited.note(handle, callSite, -1)
		if !isRelease && o != nil && t.wasOf(o.earlier, familyOf(callSite)) {
			t.countRefusedRetain(o, callSite, o.earlier, snapshot.Life{})
		}
		return
	}
	if o.is(overReleased) {
		return // the flag stays, because several threads may be waiting for their refusals
	}
	t.extras.peek(o).history.takeBack(callSite)
	switch {
	case isRelease && o.references == 0:
		t.revive(o)
	case isRelease:
		o.references++
	case o.is(revived):
		o.flags &^= revived
		t.letGo(r, o)
		t.countRefusedRetain(o, callSite, o.life(), o.earlier)
	default:
		t.disown(handle)
	}
}

// applyLate notes why a release was refused. A record before it has taken the release back.
func (t *Table) applyLate(l record.Late) bool {
	callSite, valid := callSiteOf(l.Site)
	if _, o := t.find(l.Handle); valid && o != nil && o.references > 0 {
		t.extras.of(o).late = callSite
	}
	return valid
}

// Unreturned says that the process died inside a retain of this handle.
func (t *Table) Unreturned(handle uint64) {
	if _, o := t.find(handle); o != nil && o.is(revived) {
		t.refuse(handle, t.extras.peek(o).history.latest)
	}
}

// disown drops a reference, and is never an error.
func (t *Table) disown(handle uint64) {
	if r, o := t.find(handle); o != nil && o.references > 0 {
		o.flags &^= revived
		o.references--
		if o.references == 0 {
			t.letGo(r, o)
		}
	}
}
