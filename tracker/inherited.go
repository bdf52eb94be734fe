package tracker

import (
	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/calls"
)

// maxInherited bounds what a program that uses unknown handles without end can cost.
const maxInherited = 1 << 18

// inherited is the retains and releases of handles that the process never saw created. In a forked
// child those are its parent's objects.
type inherited map[uint64]inheritedCount

type inheritedCount struct {
	change int32    // to the number of references
	call   calls.ID // the latest that made the change
}

// note adds a call to a handle's count. A refused call is noted again, with a sign of -1.
func (in inherited) note(handle uint64, callSite snapshot.CallSite, sign int32) {
	count, known := in[handle]
	if !known && len(in) == maxInherited {
		return
	}
	if (snapshot.Step{CallSite: callSite}).IsRelease() {
		sign = -sign
	}
	count.change += sign
	if count.change == 0 {
		delete(in, handle)
		return
	}
	if (count.change > 0) == (sign > 0) {
		count.call = callSite.Call()
	}
	in[handle] = count
}

// HandOver counts what a daemon did to the objects that it inherited from this table's process.
// It is never an error, since both processes may have released their copies.
func (t *Table) HandOver(daemon *Table) {
	for handle, count := range daemon.inherited {
		callSite := snapshot.CallSiteOf(0, count.call) // the daemon's stacks mean nothing here
		for range max(count.change, -count.change) {
			switch _, o := t.find(handle); {
			case !o.isCountedBy(callSite):
				t.inherited.note(handle, callSite, 1) // it is an earlier ancestor's
			case o.references > 0 && count.change > 0:
				t.retain(handle, callSite)
			case o.references > 0:
				t.release(handle, callSite)
			}
		}
	}
}

// ChangedInherited reports whether the process has retained or released handles that it never saw created.
func (t *Table) ChangedInherited() bool { return len(t.inherited) > 0 }

// LastCreation returns the position at which the latest object was made.
func (t *Table) LastCreation() (position uint64) {
	for o := range t.objects.all {
		if !o.is(unowned) {
			position = max(position, o.born)
		}
	}
	return position
}
