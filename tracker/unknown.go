package tracker

import (
	"strings"

	"cltrace/internal/trace/calls"
	"cltrace/internal/trace/record"
)

// unknowns is what the program has done with functions that are not in the table of calls. Any of
// them may make an object at the address of a released one, which then only seems to be misused.
type unknowns struct {
	names      map[string]bool // of those that sound as if they make objects
	hasCommand bool            // one of those is a clEnqueue*
	underWay   uint64          // calls that have not returned
	returned   uint32          // calls that have
}

func (u *unknowns) addName(name string) {
	u.names[name] = true
	u.hasCommand = u.hasCommand || strings.HasPrefix(name, "clEnqueue")
}

func (t *Table) applyUnknownCall(c record.UnknownCall) {
	_, o := t.existing(c.Handle)
	if int64(c.Change) > 0 {
		t.unknowns.underWay++
		t.pending.AssumeKnown()
		if o != nil {
			t.dropArguments(o) // the call may set a kernel's argument
		}
		return
	}
	t.unknowns.underWay -= min(t.unknowns.underWay, 1)
	t.unknowns.returned++
	if o != nil {
		o.flags |= uncounted // the result may come with a reference
	}
}

// mayBeAnother reports whether an unknown function may have given the program a reference to a
// handle, so that what its record says proves nothing.
func (t *Table) mayBeAnother(o *object, family calls.Kind) bool {
	// Traces of version 1 have the names of unknown commands, but not their calls.
	if o.is(uncounted) || family == calls.Event && t.unknowns.hasCommand && t.TraceVersion == 1 {
		return true
	}
	return o.references == 0 && t.unknownCalledSince(o)
}

func (t *Table) unknownCalledSince(o *object) bool {
	return t.unknowns.underWay > 0 || o.unknownCalls != t.unknowns.returned
}
