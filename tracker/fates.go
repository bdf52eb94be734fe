package tracker

import (
	"cltrace/internal/table/snapshot"
	"cltrace/internal/table/trail"
	"cltrace/internal/trace/calls"
	"cltrace/internal/trace/record"
)

// What advice needs to know of an object: how it was used, and where objects like it were released.

// markUsed counts a call once, though it may be given an object twice, as two arguments of a kernel.
func (t *Table) markUsed(o *object, callSite snapshot.CallSite, position uint64) {
	if o.used != callSite || o.usedAt != uint32(position) {
		o.used, o.usedAt, o.trail = callSite, uint32(position), t.trails.Use(o.trail, uint32(callSite), position)
	}
}

// markGiven is markUsed for a record of a use. A call that makes an object in a context is counted by the creation,
// since the shim often leaves out its use.
func (t *Table) markGiven(o *object, callSite snapshot.CallSite) {
	if o.kind == calls.Context && calls.Table[callSite.Call()].Kind != calls.None {
		o.used = callSite
	} else {
		t.markUsed(o, callSite, t.position)
	}
}

func (t *Table) markReleased(o *object, callSite snapshot.CallSite, position uint64) {
	site := &t.sites[o.site]
	site.ReleasedBy, site.ReleasedAt = callSite, position
}

func (t *Table) applyOverwritten(r record.Overwritten) bool {
	callSite, valid := callSiteOf(r.Site)
	if _, o := t.find(r.Handle); valid && o != nil && o.references > 0 && o.kind == calls.Event {
		o.trail = t.trails.Overwrite(o.trail, uint32(callSite))
	}
	return valid
}

// applyOldCommand is for the traces before version 3, the oldest of which do not say what uses an event.
func (t *Table) applyOldCommand(position uint64, c record.Command) bool {
	valid := t.applyCommand(position, c)
	if _, event := t.find(c.Event); valid && event != nil {
		event.trail = trail.Unknown
	}
	return valid
}

// hasUsed reports whether a call site used an object, which may since have been released.
func (t *Table) hasUsed(o *object, callSite snapshot.CallSite) bool {
	return t.trails.Has(o.trail, uint32(callSite))
}

// addFate adds an owned object to its group.
func (t *Table) addFate(leak *snapshot.Leak, o *object) {
	leak.Newest = max(leak.Newest, o.born)
	if o.kind != calls.Mapping {
		return
	}
	if _, mapped := t.find(t.extras.peek(o).mapped.object); mapped != nil && mapped.born < o.born &&
		mapped.references == 0 {
		leak.MappedReleased = mapped.released
	}
}
