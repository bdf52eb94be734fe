package observe

import (
	"cmp"
	"slices"

	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/calls"
)

// Ending has what explains a bad end: the calls that failed, and those that never returned.
type Ending struct {
	InCall []snapshot.Call
	Failed []snapshot.FailedCall // the latest last
	Fault  *snapshot.Signal

	// doubted has the values that calls were given for handles, and that the tracker does not know as such. They may be
	// objects from an untraced route, so one counts only once the driver refuses it, or the process dies in that call.
	doubted map[parameter]snapshot.BadHandle
}

type parameter struct {
	callSite snapshot.CallSite
	position uint8
}

// maxParameters is the most that any call has.
const maxParameters = 17

// Doubt is told of a parameter whose value is no object of the family that it takes.
func (e *Ending) Doubt(callSite snapshot.CallSite, bad snapshot.BadHandle) {
	put(&e.doubted, parameter{callSite, bad.Position}, bad)
}

// Forget drops the doubt about a parameter, as when a later call gives it a good handle.
func (e *Ending) Forget(callSite snapshot.CallSite, position uint8) {
	if len(e.doubted) > 0 {
		delete(e.doubted, parameter{callSite, position})
	}
}

// Doubted returns the first doubted value of the latest call from a call site. A family of None stands for any.
func (e *Ending) Doubted(callSite snapshot.CallSite, family calls.Kind) *snapshot.BadHandle {
	for position := range uint8(maxParameters + 1) {
		bad, found := e.doubted[parameter{callSite, position}]
		// A device or a queue is optional in some calls, so only the driver can say that a null one was wrong.
		isRecorded := calls.Table[callSite.Call()].Operation == calls.OpRecord
		isOptional := bad.Wanted == calls.Device || isRecorded && bad.Value == 0
		if found && (bad.Wanted == family || family == calls.None && !isOptional) {
			return &bad
		}
	}
	return nil
}

// DoubtedArguments lists the calls of clSetKernelArg whose doubted value the driver accepted, each with a count of 0.
func (e *Ending) DoubtedArguments() (list []snapshot.FailedCall) {
	for at, bad := range e.doubted {
		isThere := func(f snapshot.FailedCall) bool { return f.CallSite == at.callSite }
		if at.callSite.Call().String() == "clSetKernelArg" && !slices.ContainsFunc(e.Failed, isThere) {
			list = append(list, snapshot.FailedCall{CallSite: at.callSite, Bad: &bad})
		}
	}
	slices.SortFunc(list, func(a, b snapshot.FailedCall) int { return cmp.Compare(a.CallSite, b.CallSite) })
	return list
}

// AddFailure keeps a call that has failed, instead of the one before it from the same call site.
func (e *Ending) AddFailure(failed snapshot.FailedCall) {
	failed.Count = 1
	if at := slices.IndexFunc(e.Failed, func(f snapshot.FailedCall) bool {
		return f.CallSite == failed.CallSite && f.Status == failed.Status
	}); at >= 0 {
		failed.Count += e.Failed[at].Count
		e.Failed = slices.Delete(e.Failed, at, at+1)
	} else if len(e.Failed) == maxFailingCallSites {
		// A bad handle is reported however the run ends, so the oldest of the others makes room.
		isOther := func(f snapshot.FailedCall) bool { return f.Status.Blames() == calls.None }
		at = max(0, slices.IndexFunc(e.Failed, isOther))
		e.Failed = slices.Delete(e.Failed, at, at+1)
	}
	e.Failed = append(e.Failed, failed)
}
