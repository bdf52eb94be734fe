package tracker

import (
	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/calls"
	"cltrace/internal/trace/record"
)

// getGlobalVariable hands out a pointer to USM, which may lie where a freed block did. So it counts as an unknown call.
var getGlobalVariable = calls.Named("clGetDeviceGlobalVariablePointerINTEL")

// applyUse takes in the parameters of a call that are one handle each.
func (t *Table) applyUse(site uint64, handles []uint64) bool {
	callSite, valid := callSiteOf(site)
	if !valid || len(handles) != len(calls.Handles[callSite.Call()]) {
		return false
	}
	call := &calls.Table[callSite.Call()]
	for i, parameter := range calls.Handles[callSite.Call()] {
		o := t.use(handles[i], parameter.Kind, callSite, parameter.Position, false)
		if o == nil {
			if call.Kind != calls.None {
				t.noteChildOf(handles[i])
			}
			continue
		}
		if parameter.Launched {
			t.useArguments(o, callSite)
		}
		if o.kind == calls.CommandBuffer {
			t.useCommandBuffer(o, callSite)
		} else if call.Operation == calls.OpRecord {
			t.markKeptByDriver(o) // the command buffer keeps it alive
		}
	}
	if bearings[callSite.Call()] != 0 {
		t.beforeCall(callSite, handles)
	}
	if callSite.Call() == getGlobalVariable {
		t.unknowns.returned++
	}
	return true
}

func (t *Table) applyUseList(u record.UseList, handles []uint64) bool {
	callSite, valid := callSiteOf(u.Site)
	if !valid || u.Kind >= uint64(calls.KindLimit) {
		return false
	}
	t.observed.ending.Forget(callSite, uint8(u.Position))
	for _, handle := range handles {
		t.use(handle, calls.Kind(u.Kind), callSite, uint8(u.Position), true)
	}
	return true
}

func (t *Table) applyUsePointer(u record.UsePointer) bool {
	callSite, valid := callSiteOf(u.Site)
	if !valid {
		return false
	}
	switch _, block := t.blockAt(u.Pointer); {
	case block == nil:
	case block.isA(calls.SVM):
		t.noteUse(block, callSite)
	case u.Sure != 0:
		t.judgeUse(block, calls.SVM, callSite, snapshot.Argument{Position: uint8(u.Position)})
	}
	return true
}

// use notes that a call was given a handle. It returns the object if that is owned or held.
func (t *Table) use(handle uint64, family calls.Kind, callSite snapshot.CallSite, position uint8, inList bool) *object {
	switch _, o := t.search(handle); {
	case o == nil:
		t.doubt(handle, o, family, callSite, position)
	case o.isA(family):
		if !inList {
			t.observed.ending.Forget(callSite, position)
		}
		t.noteUse(o, callSite)
		return o
	default:
		t.doubt(handle, o, family, callSite, position)
		t.judgeUse(o, family, callSite, snapshot.Argument{Position: position, Inside: inList})
	}
	return nil
}

// isA reports whether the record is of an object of this family that is owned or held.
func (o *object) isA(family calls.Kind) bool { return !o.is(gone) && o.kind.Family() == family }

// judgeUse counts the error that misuseOf finds, if any.
func (t *Table) judgeUse(o *object, family calls.Kind, callSite snapshot.CallSite, argument snapshot.Argument) {
	if misuse, isWrong := t.misuseOf(o, family, argument); isWrong {
		misuse.At, misuse.Argument.Repeated = callSite, t.hasUsed(o, callSite)
		t.countError(misuse)
	}
}

// misuseOf is given the record at an address that has no living object of the family that a call wanted.
// The use is wrong if such an object was released there. The caller fills in the call site.
func (t *Table) misuseOf(o *object, family calls.Kind, argument snapshot.Argument) (_ snapshot.Misuse, isWrong bool) {
	misuse := snapshot.Misuse{Fault: snapshot.UseAfterRelease, Argument: argument}
	switch {
	case t.isExempt(o, family):
	case o.kind.Family() == family && o.released != 0:
		misuse.Life, misuse.Earlier = o.life(), o.earlier
	case o.kind.Family() != family && t.wasOf(o.earlier, family):
		misuse.Life = o.earlier
	}
	return misuse, misuse.Life.Site != 0
}

func (t *Table) countError(misuse snapshot.Misuse) {
	t.errors[misuse]++
	t.offences[misuse.At] = misuse.At
}

// offences has the call site of an error, by that of the call which showed it. A return shows only in a later call.
type offences map[snapshot.CallSite]snapshot.CallSite

// TakeOffence reports whether a call from a record's site has shown an error since this was last asked, and its call
// site.
func (t *Table) TakeOffence(site uint64) (snapshot.CallSite, bool) {
	callSite, _ := callSiteOf(site)
	at, offends := t.offences[callSite]
	delete(t.offences, callSite)
	return at, offends
}
